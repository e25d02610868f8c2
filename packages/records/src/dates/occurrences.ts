import type { EventData } from "@vigie/contracts";
import { addDays, DAY_MS } from "@vigie/runtime";
import { NO_END } from "../record.ts";
import type { Occurrence } from "../views.ts";
import { dayPart, exists, hasTime, instantOf, localAt, shifted, timePart, wallMs, withOffset } from "./local-time.ts";
import { expandRule, ruleParts, untilWall } from "./rule.ts";

export interface Window {
  from: Date;
  /** Excluded. */
  to: Date;
}

/** How far a rule with a COUNT is followed to find its end. */
const COUNT_SEARCH_MS = 20 * 366 * DAY_MS;

type Single = Pick<EventData, "title" | "start" | "end" | "venue" | "description" | "state">;

function lengthMs({ start, end }: Pick<EventData, "start" | "end">): number {
  return end && exists(end) ? Math.max(0, wallMs(end) - wallMs(hasTime(end) ? start : dayPart(start))) : 0;
}

/** The end of an occurrence that begins at `start` and lasts as long as the event. */
export function endFor(event: Pick<EventData, "start" | "end">, start: string): string | undefined {
  if (!event.end || !exists(event.end)) return undefined;
  const timed = hasTime(event.end) && hasTime(start);
  return localAt(wallMs(timed ? start : dayPart(start)) + lengthMs(event), timed);
}

function occurrenceOf(single: Single, recurrenceId: string, zone: string): Occurrence {
  const { title, start, venue, description, state } = single;
  const allDay = !hasTime(start);
  const startsAt = instantOf(start, zone);
  const last = single.end && exists(single.end) ? single.end : start;
  const endsAt = last === start && !allDay ? startsAt : instantOf(hasTime(last) ? last : shifted(last, DAY_MS), zone);
  const end = single.end && (allDay || !hasTime(last) ? dayPart(last) : withOffset(endsAt, zone));
  const shown = allDay ? start : withOffset(startsAt, zone);
  return { title, start: shown, end, allDay, recurrenceId, startsAt, endsAt, venue, description, state };
}

/** The starts that the series gives between two wall-clock instants, before exceptions and overrides. */
export function seriesStarts(data: EventData, fromWall: number, toWall: number, zone: string): string[] {
  const { rule, dates = [] } = data.recurrence ?? {};
  const expanded = rule ? expandRule({ rule, start: data.start, zone }, fromWall, toWall) : { starts: [] };
  const listed = [data.start, ...dates.map((date) => (hasTime(date) ? date : date + timePart(data.start)))];
  const inRange = listed.filter((start) => exists(start) && wallMs(start) >= fromWall && wallMs(start) <= toWall);
  // A rule that cannot be expanded was flagged when it was read; the listed starts still stand.
  return [...new Set([...inRange, ...("starts" in expanded ? expanded.starts : [])])];
}

/**
 * The occurrences that overlap a window, in order, cancelled ones included. `timezone` applies when the data names
 * none. `horizon` is a record's: the last day of a series whose page gives no end.
 */
export function occurrences(
  data: EventData,
  { from, to }: Window,
  { timezone = "UTC", horizon }: { timezone?: string; horizon?: string } = {},
): Occurrence[] {
  if (!exists(data.start)) return [];
  const zone = data.timezone ?? timezone;
  const { exceptions = [], overrides = [] } = data.recurrence ?? {};
  const excepted = new Set(exceptions);
  const replaced = new Set(overrides.map((override) => override.replaces));
  const isIn = (starts: Set<string>, start: string) => starts.has(start) || starts.has(dayPart(start));

  const lastWall = Math.min(to.getTime() + DAY_MS, horizon ? wallMs(horizon) + DAY_MS - 1 : Infinity);
  const starts = data.recurrence
    ? seriesStarts(data, from.getTime() - lengthMs(data) - 2 * DAY_MS, lastWall, zone)
    : [data.start];
  const regular = starts
    .filter((start) => !isIn(excepted, start) && !isIn(replaced, start))
    .map((start) => occurrenceOf({ ...data, start, end: endFor(data, start) }, start, zone));
  const changed = overrides
    .filter(({ start, replaces }) => exists(start) && !isIn(excepted, replaces))
    .map(({ replaces, ...override }) => {
      const sameKind = hasTime(override.start) === hasTime(data.start);
      const end = override.end ?? (sameKind ? endFor(data, override.start) : undefined);
      const { title = data.title, venue = data.venue, description = data.description, state = data.state } = override;
      return occurrenceOf({ start: override.start, end, title, venue, description, state }, replaces, zone);
    });
  return [...regular, ...changed]
    .filter(({ startsAt, endsAt }) => startsAt < to && (endsAt > from || startsAt >= from))
    .sort((a, b) => a.startsAt.getTime() - b.startsAt.getTime());
}

function lastRuleStart({ start, recurrence }: EventData, zone: string): string | undefined {
  if (!recurrence?.rule) return start;
  const { UNTIL, COUNT } = ruleParts(recurrence.rule);
  const until = UNTIL ? untilWall(UNTIL, zone) : Number.NaN;
  if (until < wallMs("9000-01-01")) return localAt(until, false) + timePart(start);
  if (!COUNT) return undefined;
  const expanded = expandRule({ rule: recurrence.rule, start, zone }, wallMs(start), wallMs(start) + COUNT_SEARCH_MS);
  if ("problem" in expanded) return start;
  return expanded.starts.length < Number(COUNT) ? undefined : expanded.starts.at(-1);
}

/** A day after which nothing of the event takes place. A date that does not exist counts as the end of its month. */
export function lastDayOf(data: EventData, zone: string): string {
  if (!exists(data.start)) return exists(`${data.start.slice(0, 7)}-01`) ? dayPart(data.start) : NO_END;
  if (!data.recurrence) return dayPart(data.end && exists(data.end) && data.end > data.start ? data.end : data.start);
  const ruleEnd = lastRuleStart(data, zone);
  if (ruleEnd === undefined) return NO_END;
  const { dates = [], overrides = [] } = data.recurrence;
  const starts = [data.start, ruleEnd, ...dates, ...overrides.map((override) => override.end ?? override.start)];
  const latest = starts.filter(exists).sort().at(-1) ?? data.start;
  return addDays(dayPart(latest), Math.ceil(lengthMs(data) / DAY_MS));
}

/** An event with no end time lasts to the end of its day. */
export function hasEnded(data: EventData, zone: string, today: string, now: Date): boolean {
  const lastDay = lastDayOf(data, zone);
  if (lastDay !== today || data.recurrence || !data.end || !hasTime(data.end) || !exists(data.end))
    return lastDay < today;
  return data.end > data.start && instantOf(data.end, zone) <= now;
}
