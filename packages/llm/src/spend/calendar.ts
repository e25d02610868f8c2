import { addDays, dayOf } from "@vigie/runtime";

/** The period that spend is summed over. Every zone's offset is a multiple of it. */
export const SLOT_MS = 15 * 60_000;

/** The first instant of a calendar day in a zone. */
export function startOfDay(day: string, timezone: string): Date {
  // No zone is more than 14 hours ahead of UTC.
  let time = Date.parse(day) - 14 * 3_600_000;
  while (dayOf(new Date(time), timezone) < day) time += SLOT_MS;
  return new Date(time);
}

/** The first day of the month that `day` is in, and the first of the next. */
export function monthAround(day: string): { from: string; to: string } {
  const from = `${day.slice(0, 7)}-01`;
  return { from, to: `${addDays(from, 31).slice(0, 7)}-01` };
}
