import type { Notice } from "@vigie/contracts";
import { DAY_MS } from "@vigie/runtime";
import { patched } from "../data.ts";
import { dayPart } from "../dates/local-time.ts";
import { occurrences, type Window } from "../dates/occurrences.ts";
import { compareNames } from "../identity/places.ts";
import { eventOf, isEvent, type RecordState } from "../record.ts";
import { goneOn, horizonOf } from "../standing.ts";
import type { Occurrence } from "../views.ts";

/** Two weeks, and the rest of the last day. */
export const NOTICE_MS = 15 * DAY_MS;
const SEARCHED_DAYS = 800;

type Fate = Pick<Notice, "change" | "movedTo">;

/** What the pages say now of each published occurrence that is no longer as published. */
function fates(published: Occurrence[], record: RecordState, now: Date): (Fate | undefined)[] {
  if (goneOn(record)) return published.map(() => ({ change: "gone" }));
  const event = patched(eventOf(record), { ...record.revision, ...record.overruled });
  const said = occurrences(event, {
    from: new Date(now.getTime() - DAY_MS),
    to: new Date(now.getTime() + SEARCHED_DAYS * DAY_MS),
  });
  return published.map(({ start, recurrenceId, venue }) => {
    const current = event.recurrence
      ? (said.find((other) => other.recurrenceId === recurrenceId) ??
        said.find((other) => dayPart(other.recurrenceId) === dayPart(recurrenceId)))
      : said[0];
    if (!current) return { change: "cancelled" };
    if (current.state) return { change: current.state };
    // A time given to an event that had only its day does not move it.
    if (!current.start.startsWith(start)) return { change: "moved", movedTo: current.start };
    return compareNames(venue, current.venue) === "differ" ? { change: "moved" } : undefined;
  });
}

/** A notice for each published occurrence whose fate `isNews`. */
function noticesAbout(
  published: Occurrence[],
  record: RecordState,
  now: Date,
  isNews: (fate: Fate, at: number) => boolean,
): Notice[] {
  return fates(published, record, now).flatMap((fate, at) => {
    const { title = "", start = "" } = published[at] ?? {};
    return fate && isNews(fate, at) ? [{ recordId: record.id, title, start, ...fate }] : [];
  });
}

/** What the owner must hear today: each change, once, to a published occurrence of the next two weeks. */
export function noticesOf(before: RecordState, after: RecordState, now: Date): Notice[] {
  if (before.status !== "published" || !isEvent(before) || before.version === after.version) return [];
  const window = { from: now, to: new Date(now.getTime() + NOTICE_MS) };
  const published = occurrences(eventOf(before), window).filter((occurrence) => !occurrence.state);
  if (published.length === 0) return [];
  const told = fates(published, before, now);
  const isNews = (fate: Fate, at: number) => fate.change !== told[at]?.change || fate.movedTo !== told[at]?.movedTo;
  return noticesAbout(published, after, now, isNews);
}

/** The changes that still wait for review, to the published occurrences that start within a window. */
export function waitingNotices(record: RecordState, window: Window, now: Date): Notice[] {
  const published = occurrences(eventOf(record), window, { horizon: horizonOf(record, now) }).filter(
    ({ state, startsAt }) => !state && startsAt >= window.from,
  );
  return noticesAbout(published, record, now, ({ change }) => change !== "gone" || !record.accepted.includes("gone"));
}
