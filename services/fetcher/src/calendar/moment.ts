import { instantOf, localAt, wallMs, withOffset } from "@vigie/records";

/** A date or a time as someone wrote it. */
export interface Moment {
  /** `YYYY-MM-DD` or `YYYY-MM-DDTHH:MM`. */
  local: string;
  /** An IANA name or an offset such as `+02:00`. Absent for a date, and for a time that names no zone. */
  zone?: string;
}

export const isDate = (local: string): boolean => local.length === 10;
export const dateOf = (local: string): string => local.slice(0, 10);

/** Year, month, day and, for a time, hour and minute. Undefined when there is no such day or time. */
export function localFrom(year: number, month: number, day: number, hour?: number, minute = 0): string | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  if (year < 1000 || year > 9999 || date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day) return undefined;
  if (hour === undefined) return dateOf(date.toISOString());
  if (minute > 59 || hour * 60 + minute > 24 * 60) return undefined;
  return addMinutes(dateOf(date.toISOString()), hour * 60 + minute);
}

/** On the wall clock, whatever the clock changes in between. */
export function addMinutes(local: string, minutes: number): string {
  return localAt(wallMs(local) + minutes * 60_000, true);
}

export function minutesBetween(from: string, to: string): number {
  return (wallMs(to) - wallMs(from)) / 60_000;
}

/** Minutes ahead of UTC, when `zone` is an offset and not a name. */
function offsetMinutes(zone: string): number | undefined {
  const [, sign, hours, minutes] = /^([+-])(\d\d):?(\d\d)$/.exec(zone) ?? [];
  return sign ? (Number(hours) * 60 + Number(minutes)) * (sign === "-" ? -1 : 1) : undefined;
}

/** What the clocks of `to` show, some real minutes after those of `from` showed `local`. */
function convert(local: string, from: string, to: string, minutesLater = 0): string {
  const [fromOffset, toOffset] = [offsetMinutes(from), offsetMinutes(to)];
  const start = fromOffset === undefined ? instantOf(local, from).getTime() : wallMs(local) - fromOffset * 60_000;
  const instant = start + minutesLater * 60_000;
  return toOffset === undefined
    ? withOffset(new Date(instant), to).slice(0, 16)
    : localAt(instant + toOffset * 60_000, true);
}

/** What the clocks of `zone` show at that moment. A moment with no zone is taken to be in it. */
export function wallTime(moment: Moment, zone: string): string {
  if (moment.zone === undefined || moment.zone === zone) return moment.local;
  return convert(moment.local, moment.zone, zone);
}

/** False for the second 02:30 of the night when clocks go back: on the wall it reads as the first. */
export function showsIn(moment: Moment, zone: string): boolean {
  return wallTime({ local: wallTime(moment, zone), zone }, moment.zone ?? zone) === moment.local;
}

/** The IANA zone that always has this offset. There is one for whole hours only, and its sign is reversed. */
export function fixedZone(offset: string): string | undefined {
  const hours = Number(/^([+-]\d\d):00$/.exec(offset)?.[1]);
  if (!(hours >= -12 && hours <= 14)) return undefined;
  return hours === 0 ? "UTC" : `Etc/GMT${hours > 0 ? "-" : "+"}${Math.abs(hours)}`;
}

const DURATION = /^\+?P(?:(\d{1,3})W)?(?:(\d{1,4})D)?(?:T(?:(\d{1,5})H)?(?:(\d{1,6})M)?(?:(\d{1,8})S)?)?$/i;

/** The end of something that lasts an ISO 8601 duration. Days count on the calendar, hours in real time. */
export function endAfter(start: string, zone: string, duration: string): string | undefined {
  const match = DURATION.exec(duration);
  if (!match) return undefined;
  const [weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0] = match.slice(1).map((part) => Number(part ?? 0));
  const sameTime = addMinutes(start, (weeks * 7 + days) * 24 * 60);
  const end = convert(sameTime, zone, zone, hours * 60 + minutes + seconds / 60);
  return isDate(start) ? dateOf(addMinutes(end, -1)) : end;
}
