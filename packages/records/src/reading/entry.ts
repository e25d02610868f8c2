import { clip, type EventData, isTimeZone, type ParsedEvent } from "@vigie/contracts";
import { DAY_MS } from "@vigie/runtime";
import { isBlank, patched } from "../data.ts";
import { dayPart, exists, hasTime, shifted, wallMs } from "../dates/local-time.ts";
import { ruleProblem } from "../dates/rule.ts";
import type { EventFields, Flag, RecordData, Sighting } from "../record.ts";

/** What a page holds now, checked, and not yet tied to a record. */
export interface Entry extends Omit<Sighting, "id" | "pageId" | "source" | "url"> {
  /** The date that the page says it moved from. */
  movedFrom?: string;
  /** Whether its own lines say that it moved from that day. */
  saysMovedFrom?(day: string): boolean;
  /** A series whose first date the page does not give. */
  startGuessed?: boolean;
}

export type EventEntry = Entry & { data: EventFields };

const LONGEST_NIGHT_MS = 14 * 3_600_000;

export function withDefaults<Data extends RecordData>(data: Data, defaults: RecordData): Data {
  const blanks = Object.entries(defaults).filter(([field]) => isBlank(data[field]));
  return patched(data, Object.fromEntries(blanks));
}

/** The end to keep, if any: "21h-2h" ends the next day. */
export function checkTimes({ start, end }: Pick<EventData, "start" | "end">): { end?: string; flag?: Flag } {
  if (!exists(start)) return { flag: { code: "date_invalid", message: `The date ${start} does not exist` } };
  if (end === undefined) return {};
  if (!exists(end))
    return { flag: { code: "end_before_start", message: `The end ${end} does not exist, and is left out` } };
  const timed = hasTime(start) && hasTime(end);
  const [first, last] = timed ? [start, end] : [dayPart(start), dayPart(end)];
  if (last >= first) return last === first ? {} : { end: last };
  const nextDay = shifted(last, DAY_MS);
  if (timed && nextDay > first && wallMs(nextDay) - wallMs(first) <= LONGEST_NIGHT_MS) return { end: nextDay };
  return { flag: { code: "end_before_start", message: `The end ${end} is before the start, and is left out` } };
}

export function webAddress(link: string, base?: string): string | undefined {
  const absolute = /^www\./i.test(link) ? `https://${link}` : link;
  if (!URL.canParse(absolute, base)) return undefined;
  const { protocol, href } = new URL(absolute, base);
  return protocol === "http:" || protocol === "https:" ? href : undefined;
}

/** Gives an event its zone, its defaults and a sound end. */
export function completeEvent(
  event: EventFields,
  zone: string,
  defaults: RecordData,
): { data: EventFields; flags: Flag[] } {
  const { end, flag } = checkTimes(event);
  const timezone = event.timezone && isTimeZone(event.timezone) ? event.timezone : zone;
  const data = withDefaults(patched(event, { end, timezone, allDay: hasTime(event.start) ? null : true }), defaults);
  return { data, flags: flag ? [flag] : [] };
}

export function parsedEntry(
  { uid, ...event }: ParsedEvent & RecordData,
  zone: string,
  defaults: RecordData,
): EventEntry {
  const url = event.url && webAddress(event.url);
  const { data, flags } = completeEvent(
    { ...event, title: clip(event.title, 300), url: url || undefined },
    zone,
    defaults,
  );
  const rule = exists(data.start) && data.recurrence?.rule;
  const problem = rule && ruleProblem(rule, data.start, data.timezone ?? zone);
  if (!problem) return { data, flags, uid, parsed: true };
  flags.push({ code: "rule_doubtful", message: `The rule ${clip(rule, 200)} is left out: ${problem}` });
  return { data: { ...data, recurrence: { ...data.recurrence, rule: undefined } }, flags, uid, parsed: true };
}
