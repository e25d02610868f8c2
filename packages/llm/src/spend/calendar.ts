import { addDays } from "@vigie/runtime";

/** The period that spend is summed over. Every zone's offset is a multiple of it. */
export const SLOT_MS = 15 * 60_000;

/** The first day of the month that `day` is in, and the first of the next. */
export function monthAround(day: string): { from: string; to: string } {
  const from = `${day.slice(0, 7)}-01`;
  return { from, to: `${addDays(from, 31).slice(0, 7)}-01` };
}
