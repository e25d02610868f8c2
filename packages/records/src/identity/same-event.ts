import type { EventData } from "@vigie/contracts";
import { DAY_MS } from "@vigie/runtime";
import { dayPart, exists, hasTime, instantOf, timePart, wallMs } from "../dates/local-time.ts";
import { lastDayOf, seriesStarts } from "../dates/occurrences.ts";
import { ruleDays } from "../dates/rule.ts";
import { compareNames, comparePlaces } from "./places.ts";
import { compareTitles, isAkin, isWording, shareAName } from "./titles.ts";

export const isSeries = (event: EventData) => event.recurrence?.rule !== undefined;
const zoneOf = (event: EventData) => event.timezone ?? "UTC";

/** The start as one text, equal for two events that begin together whatever their zones. */
export function startKey(event: EventData): string {
  if (!hasTime(event.start) || !exists(event.start)) return event.start;
  return instantOf(event.start, zoneOf(event)).toISOString().slice(0, 16);
}

/** Whether two dated events are on one day, or two series on the same weekdays in periods that meet. */
export function shareDays(a: EventData, b: EventData): boolean {
  const [ruleA, ruleB] = [a.recurrence?.rule, b.recurrence?.rule];
  if (!ruleA && !ruleB) return dayPart(a.start) === dayPart(b.start) || startKey(a) === startKey(b);
  if (!ruleA || !ruleB) return false;
  const days = ruleDays(ruleB, b.start);
  if (!ruleDays(ruleA, a.start).some((day) => days.includes(day))) return false;
  return dayPart(a.start) <= lastDayOf(b, zoneOf(b)) && dayPart(b.start) <= lastDayOf(a, zoneOf(a));
}

/** For two events that share their days. `unknown` when only one gives a time. */
export function compareTimes(a: EventData, b: EventData) {
  if (hasTime(a.start) !== hasTime(b.start)) return "unknown";
  const equal = isSeries(a) ? timePart(a.start) === timePart(b.start) : startKey(a) === startKey(b);
  return equal ? "agree" : "differ";
}

/** The start that a series gives on that day, and at that time if one is given. */
export function seriesStartAt(series: EventData, local: string): string | undefined {
  if (!exists(local) || !exists(series.start)) return undefined;
  const midnight = wallMs(dayPart(local));
  const starts = seriesStarts(series, midnight, midnight + DAY_MS - 1, zoneOf(series));
  return starts.find((start) => start === local || !hasTime(local) || !hasTime(start));
}

/** A dated event as its series has it, when the series falls on its day. */
export function asOccurrence(series: EventData, dated: EventData): EventData | undefined {
  const start = isSeries(series) && !dated.recurrence ? seriesStartAt(series, dated.start) : undefined;
  return start ? { ...series, start, recurrence: undefined } : undefined;
}

/**
 * Judges two entries of different pages. `close` says that they come from one source, or that one is the owner's own.
 * Between strangers, a title that any school could use is not enough: "Cours débutants" at 19:00 is two classes
 * unless the place or the link says otherwise.
 */
export function judgePair(a: EventData, b: EventData, close: boolean): "same" | "doubtful" | "different" {
  const titles = compareTitles(a.title, b.title);
  if (!(isAkin(titles) || titles === "distant") || !shareDays(a, b)) return "different";
  if (compareNames(a.town, b.town) === "differ") return "different";
  const [times, places] = [compareTimes(a, b), comparePlaces(a, b)];
  if (titles === "distant") return times === "agree" && places === "agree" ? "doubtful" : "different";
  const named = shareAName(a.title, b.title);
  if (places === "differ") return titles === "same" && times === "agree" && named ? "doubtful" : "different";
  const tied = places === "agree" || (a.url !== undefined && a.url === b.url);
  if (times === "differ") return isWording(titles) && (tied || close || named) ? "doubtful" : "different";
  if (titles === "related") return tied || close || named ? "doubtful" : "different";
  if (tied || close) return "same";
  if (compareNames(a.organiser, b.organiser) === "differ") return named ? "doubtful" : "different";
  return titles === "same" && times === "agree" && named ? "same" : "doubtful";
}
