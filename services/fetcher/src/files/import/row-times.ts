import { clip } from "@vigie/contracts";
import { addDays } from "@vigie/runtime";
import { addMinutes, dateOf, isDate, type Moment, wallTime } from "../../calendar/moment.ts";
import { type EventTimes, eventTimes } from "../../markup/event-times.ts";
import { type DateOrder, readDate, readTime } from "../../markup/read-date.ts";

export interface TimeCells {
  start: string[];
  end: string[];
  allDay: boolean;
}

const RANGE = /^(?:de |von |from )?(.{1,12}?) ?(?:-|–|to|à|a|bis) ?(\d.{0,12})$/i;
const ANY_DAY = "2000-01-01";

/** An event's times from its cells, each a date, a time, both, or a range of times. Throws when one is none. */
export function rowTimes(cells: TimeCells, order: DateOrder, zone: string): EventTimes {
  const [from, to] = [sortCells(cells.start, order), sortCells(cells.end, order)];
  if (!from.date) throw new Error("it has no start date");
  const start = withTime(from.date, from.time);
  const endTime = to.time ?? from.endTime;
  let end = to.date || endTime ? withTime(to.date ?? { local: dateOf(start.local) }, endTime) : undefined;
  const wall = (moment: Moment) => wallTime(moment, zone);

  if (cells.allDay) {
    // Outlook ends a whole day at the next midnight.
    const last =
      end &&
      (end.local.endsWith("T00:00") && end.local > start.local ? addDays(dateOf(end.local), -1) : dateOf(end.local));
    if (last && dateOf(end?.local ?? last) < dateOf(start.local)) throw new Error("it ends before it starts");
    return eventTimes({ local: dateOf(start.local) }, last ? { local: last } : undefined, zone);
  }
  // "21:00 to 02:00" ends the next day.
  if (end && endTime && dateOf(end.local) === dateOf(start.local) && wall(end) < wall(start)) {
    end = { ...end, local: addMinutes(end.local, 24 * 60) };
  }
  if (end && wall(end) < (isDate(end.local) ? dateOf(wall(start)) : wall(start)))
    throw new Error("it ends before it starts");
  return eventTimes(start, end, zone);
}

/** A time in its own column outranks the midnight that a spreadsheet adds to a date. */
function withTime(date: Moment, time: string | undefined): Moment {
  return (time !== undefined && readTime(dateOf(date.local), time)) || date;
}

function sortCells(cells: string[], order: DateOrder): { date?: Moment; time?: string; endTime?: string } {
  const found: ReturnType<typeof sortCells> = {};
  for (const cell of cells.filter(Boolean)) {
    const { unread, ...date } = readDate(cell, order) ?? { unread: cell };
    if ("local" in date) {
      if (found.date && dateOf(found.date.local) !== dateOf(date.local)) throw new Error("its date columns disagree");
      if (!found.date || isDate(found.date.local)) found.date = date;
    }
    if (unread === undefined) continue;
    const times = timesIn(unread);
    if (!times) {
      throw new Error(`"${clip(cell, 40)}" is not a date with a year, or a time; write it as 2027-03-14 or 20:30`);
    }
    Object.assign(found, times);
  }
  return found;
}

function timesIn(text: string): { time: string; endTime?: string } | undefined {
  // Tried first, since 20:00-02:00 could also be a time with an offset.
  const [, time = "", endTime = ""] = RANGE.exec(text) ?? [];
  const [first, last] = [readTime(ANY_DAY, time), readTime(ANY_DAY, endTime)];
  // In "8:00-10:00 pm" the start is not in the morning, but nothing says so.
  if (first && last) return /m\.?$/i.test(endTime) && !/m\.?$/i.test(time) ? undefined : { time, endTime };
  return readTime(ANY_DAY, text) && { time: text };
}
