import { clip } from "@vigie/contracts";
import { allOf, type Component } from "./components.ts";
import { dateOf, isDate, localFrom, type Moment, wallTime } from "./moment.ts";
import type { Zones } from "./zones.ts";

const TIME = /^(\d{4})-?(\d\d)-?(\d\d)(?:T(\d\d):?(\d\d)(?::?\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?|Z)?$/i;

/** A DATE or DATE-TIME value. Throws when it is neither. */
export function momentOf(value: string, params: Record<string, unknown>, zones: Zones): Moment {
  const [, year, month, day, hour, minute, offset] = TIME.exec(value.trim()) ?? [];
  const timed = hour !== undefined;
  const local =
    year && localFrom(Number(year), Number(month), Number(day), timed ? Number(hour) : undefined, Number(minute ?? 0));
  if (!local) throw new Error(`"${clip(value, 40)}" is not a date`);
  if (!timed) return { local };
  if (offset) return { local, zone: offset.length === 1 ? "UTC" : offset };
  return { local, zone: params.tzid ? zones.named(String(params.tzid), Number(year)) : undefined };
}

export function firstMoment(event: Component, name: string, zones: Zones): Moment | undefined {
  const [property] = allOf(event, name);
  return property && momentOf(property.value, property.params, zones);
}

/**
 * The day that a time stands for in an all-day series. Exchange writes local midnight in UTC, which east of
 * Greenwich is the day before; Google writes the day's last second, which west of it is the day after.
 */
export function dayMeant(moment: Moment, zones: Zones): string {
  const atEdge = (local: string) => /T(00:00|23:59)$/.test(local);
  if (moment.zone !== "UTC" || atEdge(moment.local)) return dateOf(moment.local);
  const inLikelyZones = zones.likely(Number(moment.local.slice(0, 4))).map((zone) => wallTime(moment, zone));
  return dateOf(inLikelyZones.find(atEdge) ?? moment.local);
}

/** When a series starts, and the zone of all its times. */
export interface Anchor {
  start: string;
  zone: string;
}

/** A moment that names one start of a series, in the form that the series' starts have. */
export function startIn({ start, zone }: Anchor, moment: Moment, zones: Zones): string {
  if (isDate(start)) return dayMeant(moment, zones);
  return isDate(moment.local) ? moment.local + start.slice(10) : wallTime(moment, zone);
}
