import type { ParsedEvent } from "@vigie/contracts";
import { filled } from "../calendar/event-values.ts";
import { dateOf, fixedZone, isDate, type Moment, showsIn, wallTime } from "../calendar/moment.ts";

export type EventTimes = Pick<ParsedEvent, "start" | "end" | "allDay" | "timezone">;

/** An event's times from a start and an included end. They are put in `zone` unless their offset is foreign to it. */
export function eventTimes(first: Moment, last: Moment | undefined, zone: string): EventTimes {
  const timezone = zoneFor(first, zone);
  let start = wallTime(first, timezone);
  let end = last && wallTime(last, timezone);
  // How calendar plug-ins write a whole day.
  if (start.endsWith("T00:00") && end?.endsWith("T23:59")) start = dateOf(start);
  if (end && isDate(start)) end = dateOf(end);
  else if (end && isDate(end)) end = end > start ? `${end}T23:59` : undefined;
  return filled({
    start,
    end: end !== undefined && end > start ? end : undefined,
    allDay: isDate(start) || undefined,
    timezone: isDate(start) ? undefined : timezone,
  });
}

function zoneFor(moment: Moment, zone: string): string {
  if (moment.zone === undefined) return zone;
  // UTC says nothing of where the event is. Another offset does, and its clock is the one that the page shows.
  if (/^[+-]00:00$/.test(moment.zone)) return showsIn(moment, zone) ? zone : "UTC";
  return wallTime(moment, zone) === moment.local ? zone : (fixedZone(moment.zone) ?? zone);
}
