import { DAY_MS } from "@vigie/runtime";
import { changesBetween, isBlank, same } from "../data.ts";
import { dayPart, exists, hasTime, timePart } from "../dates/local-time.ts";
import { endFor, occurrences } from "../dates/occurrences.ts";
import { compareNames } from "../identity/places.ts";
import { compareTitles, isWording } from "../identity/titles.ts";
import { type EventFields, eventOf, type Patch, type RecordData, type Sighting } from "../record.ts";
import { foldText } from "../text/fold.ts";
import type { Entry } from "./entry.ts";

/** What changed between two readings of one entry. */
export interface Difference {
  material: Patch;
  wording: Patch;
}

const SCHEDULE = ["start", "end", "timezone", "recurrence"] as const;
const NAMES = ["venue", "address", "town", "organiser"];
const COMPARED_MS = 800 * DAY_MS;

function scheduleOf(event: EventFields): Patch {
  return Object.fromEntries(SCHEDULE.map((field) => [field, event[field] ?? null]));
}

/** A model names "the next Wednesday" as a series' start and forgets past exceptions, so only what lies ahead counts. */
function sameFuture(before: EventFields, after: EventFields, now: Date): boolean {
  const coming = (event: EventFields, from: Date) =>
    occurrences(
      { ...event, title: "", venue: undefined, description: undefined, state: undefined },
      { from, to: new Date(now.getTime() + COMPARED_MS) },
    );
  // Asked on a Wednesday, it may name that day or the next Wednesday.
  const tomorrow = new Date(now.getTime() + DAY_MS);
  const today = now.toISOString().slice(0, 10);
  const lately = ({ recurrence }: EventFields) => [
    recurrence?.exceptions?.filter((day) => day >= today) ?? [],
    recurrence?.overrides?.filter(({ start, replaces }) => start >= today || replaces >= today) ?? [],
  ];
  return same(lately(before), lately(after)) && same(coming(before, tomorrow), coming(after, tomorrow));
}

/** The entry's data, with what the model merely failed to repeat taken from the earlier reading. */
export function steadied(known: Sighting, entry: Entry, now: Date): EventFields {
  const before = eventOf(known);
  let after = { ...eventOf(entry) };
  if (!entry.parsed) {
    const moveTo = (start: string) => ({
      ...after,
      start,
      end: endFor(after, start),
      allDay: hasTime(start) ? undefined : true,
    });
    const sameRule = before.recurrence?.rule !== undefined && before.recurrence.rule === after.recurrence?.rule;
    const sameLines = entry.lines === known.lines;
    if (sameRule && entry.startGuessed && (sameLines || timePart(before.start) === timePart(after.start))) {
      after = moveTo(dayPart(before.start) + timePart(after.start));
    }
    if (!hasTime(after.start) && after.start === dayPart(before.start) && !after.end) after = moveTo(before.start);
    const { start: _start, end, allDay: _allDay, state: _state, recurrence: _recurrence, ...details } = before;
    for (const [field, value] of Object.entries(details)) after[field] ??= value;
    if (timePart(after.start) === timePart(before.start) && exists(after.start) && end)
      after.end ??= endFor(before, after.start);
  }
  const rescheduled = !same(scheduleOf(before), scheduleOf(after));
  if (rescheduled && before.recurrence && after.recurrence && sameFuture(before, after, now)) {
    return { ...after, start: before.start, end: before.end, recurrence: before.recurrence };
  }
  return after;
}

const numbersIn = (text: string) =>
  text
    .replace(/[.,]00\b/g, "")
    .match(/\d+/g)
    ?.sort() ?? [];

function isRewording(field: string, before: unknown, after: unknown, sameLines: boolean): boolean {
  if (field === "description" || field === "url") return true;
  if (typeof before !== "string" || typeof after !== "string") return field === "organiser";
  if (field === "title") return sameLines || isWording(compareTitles(before, after));
  if (field === "price") return same(numbersIn(before), numbersIn(after));
  return NAMES.includes(field) ? compareNames(before, after) === "agree" : foldText(before) === foldText(after);
}

export function compareEvents(before: EventFields, after: EventFields, sameLines: boolean): Difference {
  const difference: Difference = { material: {}, wording: {} };
  // Times make sense only together: another page may have given the record its start in another zone.
  if (!same(scheduleOf(before), scheduleOf(after))) difference.material = scheduleOf(after);
  for (const change of changesBetween(before, after)) {
    if (change.field === "allDay" || SCHEDULE.some((field) => field === change.field)) continue;
    const kind = isRewording(change.field, change.before, change.after, sameLines) ? "wording" : "material";
    difference[kind][change.field] = change.after ?? null;
  }
  return difference;
}

export function compareCustom(before: RecordData, after: RecordData): Difference {
  const difference: Difference = { material: {}, wording: {} };
  const loosely = (value: unknown) =>
    typeof value === "string" ? value.toLowerCase().replace(/\s+/g, " ").trim() : value;
  for (const change of changesBetween(before, after)) {
    const isSame =
      same(loosely(change.before), loosely(change.after)) || (isBlank(change.before) && isBlank(change.after));
    difference[isSame ? "wording" : "material"][change.field] = change.after ?? null;
  }
  return difference;
}
