import { compareTitles, eventOf, foldText, isAkin, occurrences, type RecordData, same } from "@vigie/records";
import { addDays } from "@vigie/runtime";
import type { ExpectedEvent } from "./labels.ts";

export interface Score {
  correct: number;
  /** Expected records that were not found. */
  misses: RecordData[];
  /** Records that were not expected. One with a wrong field is in both lists. */
  inventions: RecordData[];
}

const loosely = (value: unknown) =>
  typeof value === "string" ? value.trim().toLowerCase().replace(/\s+/g, " ") : value;

function hasFields(expected: RecordData, found: RecordData): boolean {
  return Object.entries(expected).every(([field, value]) => same(loosely(value), loosely(found[field] ?? null)));
}

/** A date stands for any time of that day. */
function takesPlace(found: RecordData, start: string): boolean {
  const day = start.slice(0, 10);
  const around = { from: new Date(addDays(day, -1)), to: new Date(addDays(day, 2)) };
  return occurrences(eventOf({ data: found }), around).some((one) => !one.state && one.start.startsWith(start));
}

/** "Salle des Tilleuls, Nyon" is right for "salle des tilleuls". */
const mentions = (found: unknown, expected: string) =>
  ` ${foldText(`${found ?? ""}`)} `.includes(` ${foldText(expected)} `);

function isSameEvent(expected: RecordData, found: RecordData): boolean {
  const { title, start, end, state, occurs, skips = [], ...details } = expected as ExpectedEvent;
  return (
    (start === undefined || start === found.start) &&
    (end === undefined || end === found.end) &&
    state === found.state &&
    isAkin(compareTitles(title, `${found.title}`)) &&
    (occurs ? occurs.every((time) => takesPlace(found, time)) : !found.recurrence) &&
    !skips.some((time) => takesPlace(found, time)) &&
    Object.entries(details).every(([field, value]) =>
      typeof value === "string" ? mentions(found[field], value) : hasFields({ [field]: value }, found),
    )
  );
}

/** Pairs records one to one, as many as can be, so that the order of neither list changes the score. */
export function scoreRecords(task: string, expected: RecordData[], found: RecordData[]): Score {
  const isRight = task === "events" ? isSameEvent : hasFields;
  const suitors = expected.map((wanted) => found.flatMap((record, index) => (isRight(wanted, record) ? index : [])));
  const takenBy = new Map<number, number>();
  function pair(wanted: number, tried: Set<number>): boolean {
    for (const index of suitors[wanted] ?? []) {
      if (tried.has(index)) continue;
      tried.add(index);
      const holder = takenBy.get(index);
      if (holder !== undefined && !pair(holder, tried)) continue;
      takenBy.set(index, wanted);
      return true;
    }
    return false;
  }
  const misses = expected.filter((_, wanted) => !pair(wanted, new Set()));
  return { correct: takenBy.size, misses, inventions: found.filter((_, index) => !takenBy.has(index)) };
}
