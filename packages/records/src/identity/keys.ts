import type { EventData } from "@vigie/contracts";
import { DAY_MS } from "@vigie/runtime";
import { unique } from "../data.ts";
import { dayPart, exists, timePart, wallMs } from "../dates/local-time.ts";
import { seriesStarts } from "../dates/occurrences.ts";
import { eventOf, IMPORT, isEvent, type RecordState, type Sighting } from "../record.ts";
import { isSeries, startKey } from "./same-event.ts";
import { compareTitles, isAkin, readTitle } from "./titles.ts";
import { significantWords } from "./words.ts";

// Keys only narrow the search for records that may be the same event; `judgePair` decides. Each is specific, and only
// so many records are taken under one, which keeps the cost of a save apart from the number of records.
export const RECORDS_A_KEY = 8;

const STORED_WORDS = 2;
const PROBED_WORDS = 4;
const PROBED_DAYS = 56;
/** An index entry has a size limit. */
const MAX_KEY_LENGTH = 300;

function keysAt(day: string, start: string, event: EventData, sources: string[], wordCount: number): string[] {
  const { key, names, styles } = readTitle(event.title);
  const words = [...names.toSorted((a, b) => b.length - a.length), ...styles].slice(0, wordCount);
  return [
    `${day}|${key}`,
    ...sources.map((source) => `${day}|${key}|${source}`),
    ...(event.venue ? [`${start}@${significantWords(event.venue).join(" ")}`] : []),
    ...words.map((word) => `${start}#${word}`),
  ].map((text) => text.slice(0, MAX_KEY_LENGTH));
}

/** For the key of a title on one source: that of the title on any source, which has all its records. Else no key. */
export function broaderKey(key: string): string {
  return /^[^|@#]+\|[^|]*(?=\|)/.exec(key)?.[0] ?? "|";
}

function datedKeys(event: EventData, sources: string[], wordCount: number): string[] {
  return keysAt(dayPart(event.start), startKey(event), event, sources, wordCount);
}

function seriesKeys(event: EventData, sources: string[], wordCount: number): string[] {
  return keysAt("every", timePart(event.start), event, sources, wordCount);
}

/** Whether the record under a key could be this event, going by titles alone. */
export function isWorthLoading(key: string, title: string, otherTitle: string): boolean {
  if (title === otherTitle) return true;
  const likeness = compareTitles(title, otherTitle);
  return isAkin(likeness) || (likeness === "distant" && key.includes("@"));
}

/** A record's sightings are replaced, never altered, and one save asks for their keys several times. */
const keysOfSightings = new WeakMap<Sighting[], ReadonlyMap<string, string>>();

/** The keys under which a record is found, each with the title that it has there. */
export function keysOf(record: RecordState): ReadonlyMap<string, string> {
  const known = keysOfSightings.get(record.sightings);
  if (known) return known;
  const keys = new Map<string, string>();
  keysOfSightings.set(record.sightings, keys);
  for (const sighting of record.sightings) {
    if (!isEvent(record)) keys.set(sighting.uid ?? "", "");
    else if (!sighting.occurrence) {
      const event = eventOf(sighting);
      const own = (isSeries(event) ? seriesKeys : datedKeys)(event, [sighting.source], STORED_WORDS);
      for (const key of own) keys.set(key, event.title);
    }
  }
  return keys;
}

/** Where to look for a new entry: as itself, as an occurrence of a series, and at the date that it moved from. */
export function probesFor(event: EventData, source: string, today: string, movedFrom?: string): string[] {
  const sources = [source, IMPORT];
  const atDate = (start: string) => datedKeys({ ...event, start }, sources, 0);
  const coming = () =>
    seriesStarts(event, wallMs(today), wallMs(today) + PROBED_DAYS * DAY_MS, event.timezone ?? "UTC");
  return unique([
    ...seriesKeys(event, sources, isSeries(event) ? PROBED_WORDS : 0),
    ...(isSeries(event) ? [] : datedKeys(event, sources, PROBED_WORDS)),
    ...(isSeries(event) && exists(event.start) ? coming().slice(0, 8).flatMap(atDate) : []),
    ...(movedFrom ? atDate(movedFrom) : []),
  ]);
}
