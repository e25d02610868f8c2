import { sha256 } from "@vigie/contracts";
import type { RawRecord } from "@vigie/records";
import { dayOf } from "@vigie/runtime";
import { MONTH, monthIn, TIME } from "./date-words.ts";
import { blocksOf, outline } from "./outline.ts";
import { evidenceOf, finder, titleOf } from "./quotes.ts";

// Visitor counters, clocks and "last updated" lines. A section is ignored only while nothing but its digits changes,
// three reads in a row found no record in it, and it governs none.

/** For each such section, by the hash of its text less the digits, the reads in a row that found nothing in it. */
export type Counters = Record<string, number>;

export interface Fetch {
  time: Date;
  timezone: string;
}

const READS_BEFORE_IGNORING = 3;
const CLOCK_SLACK_MINUTES = 5;

const DATE = new RegExp(
  `(?<!\\d)(?:\\d{4}-\\d\\d-\\d\\d|\\d{1,2}[./-]\\d{1,2}(?:[./-]\\d{2,4})?|\\d{1,2}(?:er|st|nd|rd|th|\\.)? (?:${MONTH})(?!\\p{L})\\.?(?: \\d{4})?|` +
    `(?:${MONTH})\\.? \\d{1,2}(?:st|nd|rd|th)?(?:,? \\d{4})?|20[2-9]\\d)(?![\\d\\p{L}])`,
  "giu",
);
const NUMBERED_WEEKDAY = /(?:di|dimanche|tag|mittwoch|day),? (\d{1,2})(?!\d)/gi;

const shapeOf = (block: string) => block.replace(/\d+(?:[ ,.'’\u00a0\u202f]\d{3}(?!\d))*/g, "0");
const counterKey = (block: string) => sha256(shapeOf(block)).slice(0, 16);
const numbersIn = (text: string): number[] => (text.match(/\d+/g) ?? []).map(Number);

function isFetchDay(written: string, day: string): boolean {
  const [year = 0, month, date] = numbersIn(day);
  const found = [...numbersIn(written), ...(monthIn(written) ? [monthIn(written)] : [])];
  const sorted = (numbers: unknown[]) => numbers.toSorted().join();
  return [[year], [month, date], [month, date, year], [month, date, year % 100]].some(
    (form) => sorted(form) === sorted(found),
  );
}

function isFetchTime(
  [, hour, minute = "0", half = "", bareHalf = ""]: RegExpMatchArray,
  { time }: Fetch,
  timeZone: string,
) {
  const noon = (half || bareHalf).toLowerCase();
  const written = (noon ? (Number(hour) % 12) + (noon === "p" ? 12 : 0) : Number(hour)) * 60 + Number(minute);
  const [nowHour = 0, nowMinute = 0] = numbersIn(time.toLocaleTimeString("en-GB", { timeZone }));
  return Math.abs(written - (nowHour * 60 + nowMinute)) <= CLOCK_SLACK_MINUTES;
}

/** Whether every date and time that differs between two texts of one shape is that of the fetch. */
function tellsOnlyTheTime(before: string, after: string, fetch: Fetch): boolean {
  const changed = (pattern: RegExp) => {
    const old = [...before.matchAll(pattern)];
    return [...after.matchAll(pattern)].filter((match, index) => match[0] !== old[index]?.[0]);
  };
  return [fetch.timezone, "UTC"].some((zone) => {
    const day = dayOf(fetch.time, zone);
    return (
      changed(DATE).every(([written]) => isFetchDay(written, day)) &&
      changed(NUMBERED_WEEKDAY).every(([, date]) => Number(date) === Number(day.slice(8))) &&
      changed(TIME).every((match) => isFetchTime(match, fetch, zone))
    );
  });
}

/** The blocks that changed in their digits alone, new text to old. A shape that two changed blocks share is left out. */
function digitChanges(before: string[], after: string[]): Map<string, string> {
  const byShape = (blocks: string[], others: Set<string>) => {
    const shapes = new Map<string, string | undefined>();
    for (const block of new Set(blocks)) {
      if (!others.has(block)) shapes.set(shapeOf(block), shapes.has(shapeOf(block)) ? undefined : block);
    }
    return shapes;
  };
  const old = byShape(before, new Set(after));
  const changes = new Map<string, string>();
  for (const [shape, block] of byShape(after, new Set(before))) {
    const was = old.get(shape);
    if (block !== undefined && was !== undefined) changes.set(block, was);
  }
  return changes;
}

/** The changes that need no reading, new text to old. */
export function ignorableChanges(before: string[], after: string[], counters: Counters, fetch: Fetch) {
  const learned = ([block]: [string, string]) => (counters[counterKey(block)] ?? 0) >= READS_BEFORE_IGNORING;
  return new Map(
    [...digitChanges(before, after)].filter(learned).filter(([block, was]) => tellsOnlyTheTime(was, block, fetch)),
  );
}

/** The counts after a model has read `after`, or all that changed in it, and the page's records are `records`. */
export function countReads(
  counters: Counters,
  texts: { before: string; after: string },
  records: RawRecord[],
): Counters {
  const blocks = blocksOf(texts.after);
  const changes = digitChanges(blocksOf(texts.before), blocks);
  if (changes.size === 0 && Object.keys(counters).length === 0) return {};
  const [outlined, find] = [outline(blocks), finder(blocks)];
  const quoting = records.flatMap((record) =>
    [titleOf(record), ...evidenceOf(record)].flatMap((quote) => [...find(quote)]),
  );
  const inUse = new Set(quoting.flatMap((block) => [block, ...(outlined[block]?.governors ?? [])]));
  // A price or a street number belongs to a record without being in its evidence.
  const quoted = new Set(
    records.flatMap(({ title, start, end, evidence, url, ...rest }) => numbersIn(JSON.stringify(rest))),
  );
  const [next, refused]: [Counters, string[]] = [{}, []];
  for (const [index, block] of blocks.entries()) {
    const [key, was] = [counterKey(block), changes.get(block)];
    const old = new Set(numbersIn(was ?? block));
    if (inUse.has(index) || numbersIn(block).some((number) => !old.has(number) && quoted.has(number)))
      refused.push(key);
    // The read before the first change found nothing in it either.
    else if (was !== undefined) next[key] = (counters[key] ?? 1) + 1;
    else if (counters[key] !== undefined) next[key] ??= counters[key];
  }
  for (const key of refused) delete next[key];
  return next;
}
