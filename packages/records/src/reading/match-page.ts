import { addTo } from "@vigie/contracts";
import { dayPart, timePart, wallMs } from "../dates/local-time.ts";
import { compareNames, comparePlaces } from "../identity/places.ts";
import { compareTimes, isSeries, shareDays } from "../identity/same-event.ts";
import { compareTitles, isAkin, isWording, readTitle } from "../identity/titles.ts";
import { type EventFields, eventOf, type Sighting } from "../record.ts";
import type { EventEntry } from "./entry.ts";
import { MOST_RIVALS } from "./fold-entries.ts";

const TITLE_POINTS = { same: 40, reworded: 25, related: 10, distant: 5, unrelated: 0, opposed: 0 };
const DAY_MINUTES = 1440;

const dayKey = (event: EventFields) => (isSeries(event) ? "every" : dayPart(event.start));
const minutesOf = (event: EventFields) => wallMs(`1970-01-01${timePart(event.start)}`) / 60_000 || 0;

/** Whether one reading's lines are all among the other's, as when one quote is longer or one title is not found. */
function nestedLines(a: string, b: string): boolean {
  const [fewer = [], more = []] = [a.split(" "), b.split(" ")].sort((x, y) => x.length - y.length);
  return fewer.every((line) => more.includes(line));
}

/**
 * How well an entry fits what its page showed before; nothing if it cannot be the same event. `printedIn` are the lines
 * in which the page still has the known one.
 */
function fit(entry: EventEntry, known: Sighting, printedIn: string | undefined): number | undefined {
  const [now, before] = [entry.data, eventOf(known)];
  const titles = compareTitles(now.title, before.title);
  if (titles === "opposed" || !shareDays(now, before)) return undefined;
  const [times, places] = [compareTimes(now, before), comparePlaces(now, before)];
  const isThere = printedIn !== undefined && entry.lines !== undefined && nestedLines(printedIn, entry.lines);
  const isOwnWording = entry.gap === undefined;
  const sameLines = entry.lines !== undefined && (entry.lines === known.lines || (isThere && isOwnWording));
  const sameSlot = times === "agree" && places !== "differ";
  if (!sameLines && compareNames(now.town, before.town) === "differ") return undefined;
  // What the page still prints in another place has not turned into this entry: the model merely left it out.
  const isElsewhere = printedIn !== undefined && printedIn !== entry.lines && !(isThere && times !== "differ");
  const isRepeat = titles === "same" || (titles === "reworded" && isOwnWording && !known.occurrence);
  if ((isElsewhere || known.occurrence) && !(isRepeat && times !== "differ" && places !== "differ")) return undefined;
  if (!isWording(titles) && !(sameSlot && (sameLines || titles !== "unrelated"))) return undefined;
  const nearness = 1 - Math.abs(minutesOf(now) - minutesOf(before)) / DAY_MINUTES;
  const placePoints = { agree: 12, unknown: 6, differ: 0 }[places];
  return (
    TITLE_POINTS[titles] +
    (times === "agree" ? 20 : 0) +
    placePoints +
    (sameLines ? 4 : 0) +
    (known.goneOn ? 0 : 2) +
    nearness
  );
}

function hasMoved(entry: EventEntry, known: Sighting): boolean {
  const before = eventOf(known);
  if (known.occurrence || isSeries(before)) return false;
  const saysSo = entry.movedFrom
    ? entry.movedFrom.slice(5, 10) === before.start.slice(5, 10)
    : entry.saysMovedFrom?.(dayPart(before.start));
  return saysSo === true && isAkin(compareTitles(entry.data.title, before.title));
}

/**
 * Pairs a page's entries with what the page showed before, one to one, the surest pairs first. `linesOf` gives the
 * lines in which the page still prints a known entry.
 */
export function matchPage(entries: EventEntry[], known: Sighting[], linesOf: (known: Sighting) => string | undefined) {
  const matches = new Map<EventEntry, Sighting>();
  const free = new Set(known);
  const open = () => entries.filter((entry) => !matches.has(entry));
  const pair = (entry: EventEntry, sighting: Sighting | undefined) => {
    if (sighting && !matches.has(entry) && free.delete(sighting)) matches.set(entry, sighting);
  };
  const grouped = (keyOf: (item: Sighting | EventEntry) => string | undefined) => {
    const groups = new Map<string | undefined, Sighting[]>();
    for (const sighting of free) addTo(groups, keyOf(sighting), sighting);
    groups.delete(undefined);
    return (entry: EventEntry) => groups.get(keyOf(entry)) ?? [];
  };
  const pairBy = (keyOf: (item: Sighting | EventEntry) => string | undefined) => {
    const rivals = grouped(keyOf);
    for (const entry of open()) pair(entry, rivals(entry).shift());
  };

  // Some calendars give one id to all the dates of an event, and some make new ids at each export.
  pairBy((item) => item.uid && `${item.uid}|${eventOf(item).start}`);
  pairBy((item) => {
    const { start, title, venue, town, recurrence } = eventOf(item);
    return `${start}|${recurrence?.rule}|${readTitle(title).key}|${venue}|${town}`;
  });
  const uses = new Map<string | undefined, number>();
  for (const { uid } of entries) uses.set(uid, (uses.get(uid) ?? 0) + 1);
  pairBy((item) => (uses.get(item.uid) === 1 ? item.uid : undefined));

  const byTitle = grouped((item) => `${dayKey(eventOf(item))}|${readTitle(eventOf(item).title).key}`);
  const byVenue = grouped((item) => `${dayKey(eventOf(item))}|${eventOf(item).venue}`);
  const byDay = grouped((item) => dayKey(eventOf(item)));
  const scored = open().flatMap((entry) =>
    [...new Set([byVenue, byTitle, byDay].flatMap((rivals) => rivals(entry).slice(0, MOST_RIVALS)))].flatMap(
      (sighting) => {
        const score = fit(entry, sighting, linesOf(sighting));
        return score === undefined ? [] : [{ entry, sighting, score }];
      },
    ),
  );
  for (const { entry, sighting } of scored.sort((a, b) => b.score - a.score)) pair(entry, sighting);

  const left = [...free].slice(0, 4 * MOST_RIVALS);
  for (const entry of open()) {
    const moved = left.filter((sighting) => free.has(sighting) && hasMoved(entry, sighting));
    pair(
      entry,
      moved.find((sighting) => compareTitles(entry.data.title, eventOf(sighting).title) === "same") ?? moved[0],
    );
  }
  return { matches, unmatched: [...free] };
}
