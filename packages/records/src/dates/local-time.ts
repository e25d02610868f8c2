import { DAY_MS } from "@vigie/runtime";
import { LRUCache } from "lru-cache";

// A local time is `2027-03-14` or `2027-03-14T20:30`. Its "wall" milliseconds are those it would have in UTC.

export const dayPart = (local: string) => local.slice(0, 10);
/** `T20:30`, or nothing for a date. */
export const timePart = (local: string) => local.slice(10);
export const hasTime = (local: string) => local.length > 10;

export function wallMs(local: string): number {
  return Date.parse(hasTime(local) ? `${local}Z` : local);
}

export function localAt(wall: number, timed: boolean): string {
  return new Date(wall).toISOString().slice(0, timed ? 16 : 10);
}

export function shifted(local: string, ms: number): string {
  return localAt(wallMs(local) + ms, hasTime(local));
}

/** Spares most dates a round trip through `Date`. */
const IN_EVERY_MONTH = /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])(?:T(?:[01]\d|2[0-3]):[0-5]\d)?$/;

/** False for 30 February, which `Date` would take for a day of March. */
export function exists(local: string): boolean {
  if (IN_EVERY_MONTH.test(local)) return true;
  const wall = wallMs(local);
  return !Number.isNaN(wall) && localAt(wall, hasTime(local)) === local;
}

/** 0 is Sunday. */
export function weekdayOf(local: string): number {
  return new Date(dayPart(local)).getUTCDay();
}

/** Reads a time as models and people write it. Seconds and an offset are dropped: the clock time is what pages give. */
export function parseLocal(text: string): string | undefined {
  const [, year, month = "", day = "", hour, minute = "00"] =
    /^(\d{4})-(\d\d?)-(\d\d?)(?:[T ](\d\d?)(?::(\d\d))?(?::\d\d(?:\.\d+)?)? ?(?:Z|[+-]\d\d:?(?:\d\d)?)?)?$/i.exec(
      text.trim(),
    ) ?? [];
  if (!year) return undefined;
  const date = `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
  if (hour === undefined) return date;
  if (hour === "24" && exists(date)) return shifted(`${date}T00:${minute}`, DAY_MS);
  return `${date}T${hour.padStart(2, "0")}:${minute}`;
}

const offsetFormats = new Map<string, Intl.DateTimeFormat>();

function measureOffsetMs(instant: number, timeZone: string): number {
  let format = offsetFormats.get(timeZone);
  if (!format) {
    format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
    offsetFormats.set(timeZone, format);
  }
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** By zone, then by day. */
const midnightOffsets = new LRUCache<string, LRUCache<number, number>>({
  max: 200,
  memoMethod: (zone) => new LRUCache({ max: 4000, memoMethod: (day) => measureOffsetMs(day * DAY_MS, zone) }),
});

/** `Intl` is slow, so it is asked about an instant only on the days when clocks change. */
function offsetMs(instant: number, zone: string): number {
  const dayNumber = Math.floor(instant / DAY_MS);
  const byDay = midnightOffsets.memo(zone);
  const offset = byDay.memo(dayNumber);
  return offset === byDay.memo(dayNumber + 1) ? offset : measureOffsetMs(instant, zone);
}

/** As RFC 5545 has it: a time that occurs twice is the first, and a skipped one takes the offset before the gap. */
export function instantOf(local: string, zone: string): Date {
  const wall = wallMs(local);
  const [before, after] = [offsetMs(wall - DAY_MS, zone), offsetMs(wall + DAY_MS, zone)];
  const isAfter = offsetMs(wall - before, zone) !== before && offsetMs(wall - after, zone) === after;
  return new Date(wall - (isAfter ? after : before));
}

export function wallAt(instant: Date, zone: string): number {
  return instant.getTime() + offsetMs(instant.getTime(), zone);
}

export function dayAt(instant: Date, zone: string): string {
  return localAt(wallAt(instant, zone), false);
}

/** `2027-03-14T20:30:00+01:00` */
export function withOffset(instant: Date, zone: string): string {
  const offset = offsetMs(instant.getTime(), zone);
  const size = new Date(Math.abs(offset)).toISOString().slice(11, 16);
  return `${localAt(instant.getTime() + offset, true)}:00${offset < 0 ? "-" : "+"}${size}`;
}
