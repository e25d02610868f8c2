import { addTo, type Recurrence } from "@vigie/contracts";
import { addDays } from "@vigie/runtime";
import { patched, unique } from "../data.ts";
import { dayPart, exists, hasTime, timePart } from "../dates/local-time.ts";
import { compareNames, comparePlaces } from "../identity/places.ts";
import { asOccurrence, compareTimes, isSeries, seriesStartAt, shareDays } from "../identity/same-event.ts";
import { compareTitles, isWording, readTitle } from "../identity/titles.ts";
import { type EventFields, eventOf, type Sighting } from "../record.ts";
import type { EventEntry } from "./entry.ts";

/** No page has this many entries that could be taken for one another; the bound keeps an absurd one linear. */
export const MOST_RIVALS = 50;
const MOST_SERIES = 500;
const FARTHEST_MOVE_DAYS = 14;

const slotOf = (event: EventFields, day = dayPart(event.start)) =>
  `${isSeries(event) ? "every" : day}|${readTitle(event.title).key}`;

function isRepeat(a: EventEntry, b: EventEntry): boolean {
  if (!shareDays(a.data, b.data) || comparePlaces(a.data, b.data) === "differ") return false;
  // Titles are compared without years, but a page that has "Nés en 2015" and "Nés en 2016" means two classes.
  const [yearA, yearB] = [a, b].map(({ data }) => /\b20\d\d\b/.exec(data.title)?.[0]);
  if (yearA && yearB && yearA !== yearB) return false;
  if (a.data.recurrence?.rule !== b.data.recurrence?.rule) return false;
  const times = compareTimes(a.data, b.data);
  return times === "agree" || (times === "unknown" && !a.parsed);
}

/** An entry printed twice counts once, and so does one whose former date is still printed. */
export function withoutRepeats(entries: EventEntry[]): EventEntry[] {
  const vacated = new Set(
    entries.flatMap(({ data, movedFrom }) => (movedFrom ? slotOf(data, dayPart(movedFrom)) : [])),
  );
  const rank = (entry: EventEntry) => Number(!hasTime(entry.data.start)) * 100 + entry.flags.length;
  const slots = new Map<string, EventEntry[]>();
  for (const entry of entries.toSorted((a, b) => rank(a) - rank(b))) {
    const slot = slotOf(entry.data);
    if (entry.data.state && !entry.movedFrom && vacated.has(slot)) continue;
    const first = slots
      .get(slot)
      ?.slice(-MOST_RIVALS)
      .find((other) => isRepeat(other, entry));
    if (!first) addTo(slots, slot, { ...entry });
    else first.data = patched(first.data, { ...entry.data, ...first.data, allDay: first.data.allDay });
  }
  return [...slots.values()].flat();
}

function replacedStart(series: EventFields, dated: EventFields, movedFrom?: string): string | undefined {
  if (!isWording(compareTitles(series.title, dated.title)) || compareNames(series.town, dated.town) === "differ")
    return undefined;
  if (movedFrom) return seriesStartAt(series, dayPart(movedFrom));
  return asOccurrence(series, dated)?.start;
}

function overrideOf(series: EventFields, { data, movedFrom }: EventEntry, replaces: string) {
  const title = compareTitles(series.title, data.title) === "same" || data.state ? undefined : data.title;
  const venue = compareNames(series.venue, data.venue) === "differ" ? data.venue : undefined;
  if (!movedFrom && !title && !venue && !data.state) return undefined;
  const start = hasTime(data.start) ? data.start : data.start + timePart(replaces);
  return { replaces, start, end: hasTime(data.start) ? data.end : undefined, title, venue, state: data.state };
}

function extend(series: EventEntry, extra: (recurrence: Recurrence) => Recurrence): void {
  const recurrence = series.data.recurrence ?? {};
  series.data = { ...series.data, recurrence: { ...recurrence, ...extra(recurrence) } };
}

/**
 * A dated entry that matches a rule of its page is that rule's occurrence. A date that already has a record keeps it,
 * with what was decided on it, and the series steps around it: those are `covered`.
 */
export function foldIntoSeries(entries: EventEntry[], known: Sighting[]) {
  const series = entries.filter((entry) => isSeries(entry.data) && !entry.parsed).slice(0, MOST_SERIES);
  const covered = new Set<string>();
  if (series.length === 0) return { entries, covered };
  const homeOf = (data: EventFields, movedFrom?: string) => {
    const homes = series.flatMap((home) => {
      const replaces = replacedStart(home.data, data, movedFrom);
      return replaces ? [{ home, replaces, elsewhere: comparePlaces(home.data, data) === "differ" }] : [];
    });
    return homes.sort((a, b) => Number(a.elsewhere) - Number(b.elsewhere))[0];
  };
  /** The occurrence that an entry's own lines say it replaces, on another day or at another time of its day. */
  const saidToReplace = ({ data, saysMovedFrom }: EventEntry) => {
    if (!saysMovedFrom || data.state || !exists(data.start)) return undefined;
    const own = dayPart(data.start);
    const around = Array.from({ length: 2 * FARTHEST_MOVE_DAYS + 1 }, (_, at) => addDays(own, at - FARTHEST_MOVE_DAYS));
    const named = around.filter((day) => saysMovedFrom(day) && homeOf(data, day));
    const former = named.filter((day) => day !== own);
    if (former.length > 0) return former.length === 1 ? former[0] : undefined;
    return homeOf(data) ? undefined : named[0];
  };
  const taken = new Set<string>();
  const keyOf = ({ home, replaces }: { home: EventEntry; replaces: string }) => `${series.indexOf(home)} ${replaces}`;
  for (const sighting of known) {
    const found = sighting.occurrence || isSeries(eventOf(sighting)) ? undefined : homeOf(eventOf(sighting));
    if (!found || found.elsewhere) continue;
    covered.add(sighting.id);
    taken.add(keyOf(found));
    extend(found.home, ({ exceptions = [] }) => ({ exceptions: unique([...exceptions, found.replaces]).sort() }));
  }
  const apart = entries.filter((entry) => {
    if (entry.data.recurrence) return true;
    const movedFrom = entry.movedFrom ?? saidToReplace(entry);
    const found = homeOf(entry.data, movedFrom);
    if (!found || taken.has(keyOf(found))) return true;
    const { home, replaces } = found;
    const override = overrideOf(home.data, { ...entry, movedFrom }, replaces);
    const excepted = home.data.recurrence?.exceptions?.includes(dayPart(replaces));
    if (!override) return excepted;
    extend(home, ({ overrides = [], exceptions }) => ({
      overrides: [...overrides.filter((other) => other.replaces !== replaces), override],
      exceptions: exceptions?.filter((day) => day !== dayPart(replaces)),
    }));
    home.flags = [...home.flags, ...entry.flags.filter(({ code }) => !home.flags.some((flag) => flag.code === code))];
    return false;
  });
  return { entries: apart, covered };
}
