import { addTo, type ParsedEvent, type Recurrence } from "@vigie/contracts";
import { writeRule } from "@vigie/records";
import { filled } from "./event-values.ts";
import { dateOf } from "./moment.ts";
import type { Entry } from "./read-event.ts";
import { inZoneOf, splitSeries } from "./split-series.ts";
import { startIn } from "./times.ts";
import type { Zones } from "./zones.ts";

type Override = NonNullable<Recurrence["overrides"]>[number];

/** The events that the VEVENTs of one UID stand for. */
export function eventsOfUid(uid: string | undefined, entries: Entry[], zones: Zones): ParsedEvent[] {
  const masters = newest(entries.filter(({ replaces }) => !replaces));
  if (masters.some(({ isPrivate }) => isPrivate)) return [];
  const series = masters.find(({ rule, dates }) => rule || dates.length > 0);
  const changes = changesByStart(entries, series ?? masters[0], zones);
  const partId = (part: string) => uid && `${uid}#${part}`;

  // With no series, as when a feed exports a window that leaves it out, each change is an event of its own.
  const alone = series ? [] : [...changes].filter(([, change]) => !change.isPrivate);
  const orphans = alone.map(([start, { event }]) => ({
    ...event,
    title: event.title || masters[0]?.event.title || "",
    uid: start === masters[0]?.anchor.start ? uid : partId(start),
  }));
  const events = masters.flatMap((master): ParsedEvent[] => {
    const id = masters.length === 1 ? uid : partId(master.anchor.start);
    if (master !== series)
      return !series && changes.has(master.anchor.start) ? [] : [{ ...withRecurrence(master, new Map()), uid: id }];
    return splitSeries(master, changes).map((part) => ({
      ...withRecurrence(part.master, part.changes),
      uid: part.from === undefined ? id : partId(part.from),
    }));
  });
  return [...events, ...orphans].map((event) => filled({ ...event, title: event.title || "(no title)" }));
}

/** Those of the highest SEQUENCE, one for each start and title: careless feeds give many events one UID. */
function newest(entries: Entry[]): Entry[] {
  const highest = entries.reduce((most, { sequence }) => Math.max(most, sequence), -Infinity);
  const ranked = entries
    .filter(({ sequence }) => sequence === highest)
    .map((entry) => ({ entry, rank: entry.modified + JSON.stringify(entry) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1));
  return [...new Map(ranked.map(({ entry }) => [entry.anchor.start + entry.event.title, entry])).values()];
}

/** The latest change of each occurrence, by the start that the series gives it, in order. */
function changesByStart(entries: Entry[], master: Entry | undefined, zones: Zones): Map<string, Entry> {
  const versions = new Map<string, Entry[]>();
  for (const entry of entries) {
    if (!entry.replaces) continue;
    const start = startIn((master ?? entry).anchor, entry.replaces, zones);
    addTo(versions, start, entry);
  }
  const starts = [...versions.keys()].sort();
  return new Map(starts.flatMap((start) => newest(versions.get(start) ?? []).map((entry) => [start, entry] as const)));
}

function withRecurrence(master: Entry, changes: Map<string, Entry>): ParsedEvent {
  const exceptions = new Set(master.exceptions);
  const overrides = new Map<string, Override>();
  for (const { start, end } of master.dates) if (end) overrides.set(start, { replaces: start, start, end });
  for (const [start, change] of changes) {
    if (change.isPrivate) exceptions.add(start);
    else if (!exceptions.has(start) && !exceptions.has(dateOf(start)))
      overrides.set(start, overrideOf(master, start, change));
  }
  const recurrence: Recurrence = filled({
    rule: master.rule && writeRule(master.rule),
    dates: [...new Set(master.dates.map(({ start }) => start))].filter((start) => start !== master.anchor.start).sort(),
    exceptions: [...exceptions].sort(),
    overrides: [...overrides.values()].sort((a, b) => (a.replaces < b.replaces ? -1 : 1)),
  });
  return Object.keys(recurrence).length === 0 ? master.event : { ...master.event, recurrence };
}

function overrideOf(master: Entry, replaces: string, change: Entry): Override {
  const { event } = change;
  const changed = (key: "title" | "venue" | "description") =>
    (event[key] !== master.event[key] && event[key]) || undefined;
  return filled({
    replaces,
    start: inZoneOf(master, change, event.start),
    end: event.end && inZoneOf(master, change, event.end),
    title: changed("title"),
    venue: changed("venue"),
    description: changed("description"),
    state: event.state,
  });
}
