import { addTo, type ParsedEvent } from "@vigie/contracts";
import { dateOf, isDate } from "../calendar/moment.ts";

/** Bounds the search among the events that share a day and a first word. */
const MAX_COMPARED = 50;

/** Each event once, where a page describes it in two kinds of markup. The earlier description wins, gaps aside. */
export function mergeEvents(events: ParsedEvent[]): ParsedEvent[] {
  const merged: ParsedEvent[] = [];
  const places = new Map<string, number[]>();
  for (const event of events) {
    const key = `${dateOf(event.start)} ${event.title.toLowerCase().split(/[ ,:]/)[0]}`;
    const near = places.get(key)?.slice(-MAX_COMPARED) ?? [];
    const place = near.find((index) => merged[index] && sameEvent(merged[index], event)) ?? merged.length;
    const twin = merged[place];
    merged[place] = twin ? combined(twin, event) : event;
    addTo(places, key, place);
  }
  return merged;
}

function sameEvent(a: ParsedEvent, b: ParsedEvent): boolean {
  const overlap = (one = "", other = "") => {
    const [x, y] = [one.toLowerCase(), other.toLowerCase()];
    return x.startsWith(y) || y.startsWith(x);
  };
  // Two titles of which one only begins the other, at one time, can be two levels of a class.
  const titlesAgree =
    a.title.toLowerCase() === b.title.toLowerCase() || (a.allDay !== b.allDay && overlap(a.title, b.title));
  return titlesAgree && overlap(a.start, b.start) && overlap(a.venue, b.venue) && overlap(a.town, b.town);
}

function combined(first: ParsedEvent, second: ParsedEvent): ParsedEvent {
  const { start: _start, end: _end, allDay: _allDay, timezone: _timezone, ...details } = { ...second, ...first };
  const timed = isDate(first.start) && !isDate(second.start) ? second : first;
  return { ...timed, ...details };
}
