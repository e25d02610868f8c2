/** The time of day. Every stored time and every calendar decision comes from it, never from the database. */
export type Clock = () => Date;

export const systemClock: Clock = () => new Date();

export const DAY_MS = 86_400_000;

const dayFormats = new Map<string, Intl.DateTimeFormat>();

/** The calendar day of an instant in a zone, as `YYYY-MM-DD`. */
export function dayOf(time: Date, timeZone: string): string {
  let format = dayFormats.get(timeZone);
  if (!format) {
    format = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short" });
    dayFormats.set(timeZone, format);
  }
  return format.format(time);
}

export function daysBetween(fromDay: string, toDay: string): number {
  return Math.round((Date.parse(toDay) - Date.parse(fromDay)) / DAY_MS);
}

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
}

/** The first instant of a calendar day in a zone. */
export function startOfDay(day: string, timezone: string): Date {
  // No zone is more than 14 hours ahead of UTC, and every offset is in quarters of an hour.
  let time = Date.parse(day) - 14 * 3_600_000;
  while (dayOf(new Date(time), timezone) < day) time += 15 * 60_000;
  return new Date(time);
}
