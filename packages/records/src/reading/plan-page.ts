import { counted, sha256, type Unreadable } from "@vigie/contracts";
import { isBlank } from "../data.ts";
import { dayAt } from "../dates/local-time.ts";
import { hasEnded } from "../dates/occurrences.ts";
import { SAYS_OFF } from "../dates/vocabulary.ts";
import { EVENTS, eventOf, type Sighting } from "../record.ts";
import type { RawEvent } from "../tasks/events-task.ts";
import { shortHash } from "../text/hash.ts";
import { PageText } from "../text/page-text.ts";
import type { RawRecord, Reading } from "../types.ts";
import { type Entry, type EventEntry, parsedEntry, withDefaults } from "./entry.ts";
import { ageTexts, type TextGroup } from "./first-seen.ts";
import { foldIntoSeries, withoutRepeats } from "./fold-entries.ts";
import { matchPage } from "./match-page.ts";
import { modelEntries } from "./model-entries.ts";

/** What a reading means for the records that its page showed before. Other pages are not looked at yet. */
export interface PagePlan {
  entries: { entry: Entry; known?: Sighting }[];
  gone: Sighting[];
  /** Left out by the model twice, though the text still has them. */
  omitted: Sighting[];
  notes: string[];
  texts?: TextGroup[];
}

export interface PageMemory {
  known: Sighting[];
  texts: TextGroup[];
  isFirstReading: boolean;
}

/** A calendar with this many events may have been cut short, as exports often are. */
const CAPPED_FEED_SIZE = 10;
const CUSTOM_EXCERPT_LENGTH = 400;

function customUid(record: RawRecord, { task, page }: Reading): string {
  const { identity = [], records } = task.config;
  const identified = identity.some((field) => !isBlank(record[field]));
  const fields = identified ? identity : Object.keys(records === "one" ? {} : record).sort();
  // Letter case and spacing aside, but not punctuation: "C++" is not "C#".
  const values = fields.map((field) =>
    JSON.stringify(record[field] ?? null)
      .toLowerCase()
      .replace(/\s+/g, " "),
  );
  return sha256(JSON.stringify([task.name, identified ? page.source : page.id, fields, values])).slice(0, 24);
}

function planCustom(reading: Reading, records: RawRecord[], known: Sighting[]): PagePlan {
  const byUid = new Map(known.map((sighting) => [sighting.uid, sighting]));
  const entries = new Map<string | undefined, Entry>();
  const isOne = reading.task.config.records === "one";
  const excerpt = isOne ? reading.text.slice(0, CUSTOM_EXCERPT_LENGTH) : undefined;
  for (const record of records) {
    const uid = customUid(record, reading);
    if (!entries.has(uid))
      entries.set(uid, { uid, data: withDefaults(record, reading.source.defaults), flags: [], excerpt });
  }
  const repeats = records.length - entries.size;
  return {
    entries: [...entries.values()].map((entry) => ({ entry, known: byUid.get(entry.uid) })),
    gone: known.filter((sighting) => !sighting.goneOn && !entries.has(sighting.uid)),
    omitted: [],
    notes: [
      ...(repeats > 0 ? [`${counted(repeats, "record")} with the identity of an earlier one, counted once`] : []),
      ...(isOne && records.length === 0 && !reading.source.gate
        ? ["the model gave no record, though the task takes one"]
        : []),
    ],
  };
}

/** Whether a known entry may be one of those that a parser could not read. */
function unreadTest(unreadable: Unreadable[]): (known: Sighting) => boolean {
  if (unreadable.some(({ uid, title }) => !uid && !title)) return () => true;
  const uids = new Set(unreadable.flatMap(({ uid }) => uid ?? []));
  const titles = new Set(unreadable.map(({ title }) => title));
  // The parts of a series add `#` and their own name to its id.
  return (known) =>
    titles.has(eventOf(known).title) ||
    [known.uid, known.uid?.replace(/#[^#]*$/, "")].some((uid) => uid && uids.has(uid));
}

/** The lines in which the text still has a known entry: its quote, with its title no farther from it than before. */
function stillPrinted(text: PageText): (known: Sighting) => string | undefined {
  const found = new Map<Sighting, string | undefined>();
  const look = (known: Sighting) => {
    const spot = known.gap === undefined ? undefined : text.locate(known.evidence ?? "", eventOf(known).title);
    if (spot?.gap === undefined || spot.gap > (known.gap ?? 0)) return undefined;
    const lines = spot.lines.map((line) => shortHash(text.folded[line] ?? "")).join(" ");
    // A model may well leave out an entry that now reads "annulé". The owner must hear of that one.
    return lines !== known.lines && SAYS_OFF.test(text.foldedAt(spot)) ? undefined : lines;
  };
  return (known) => (found.has(known) ? found.get(known) : found.set(known, look(known)).get(known));
}

/** A title of the model's own making does not replace one that the page still prints. */
function asPrinted(entry: EventEntry, known: Sighting, lines: string | undefined): EventEntry {
  const isUnchanged = lines !== undefined && lines === known.lines && entry.data.start === eventOf(known).start;
  if (!isUnchanged || entry.gap !== undefined || entry.lines === undefined) return entry;
  const { evidence, gap } = known;
  return { ...entry, data: { ...entry.data, title: eventOf(known).title }, evidence, gap, lines };
}

export function planPage(reading: Reading, memory: PageMemory, now: Date): PagePlan | { blind: string } {
  const { found, timezone, source } = reading;
  if (found.by === "model" && reading.task.name !== EVENTS) return planCustom(reading, found.records, memory.known);

  const text = new PageText(found.by === "model" ? reading.text : "");
  const fresh = { day: dayAt(reading.fetchedAt, timezone), atFirstReading: memory.isFirstReading || undefined };
  const { texts, ageOf } = ageTexts(memory.texts, [...text.folded, ...reading.imageHashes].map(shortHash), fresh);
  const today = dayAt(now, timezone);
  const isCurrent = (item: EventEntry | Sighting) =>
    !hasEnded(eventOf(item), eventOf(item).timezone ?? timezone, today, now);
  const all =
    found.by === "model"
      ? modelEntries(found.records as RawEvent[], { reading, text, today, ageOf })
      : found.events.map((event) => ({
          ...parsedEntry(event, timezone, source.defaults),
          fromCalendar: found.fromCalendar,
        }));
  const current = all.filter(isCurrent);
  const { entries, covered } = foldIntoSeries(withoutRepeats(current), memory.known);
  const linesOf = stillPrinted(text);
  const { matches, unmatched } = matchPage(entries, memory.known, linesOf);

  const missing = unmatched.filter((known) => !known.goneOn && !covered.has(known.id) && isCurrent(known));
  // "Bal" is not still printed just because "Bal des enfants" is, on the same day.
  const answered = new Set(all.map((entry) => entry.lines));
  const isLeftOut = (known: Sighting) => {
    const lines = linesOf(known);
    return lines !== undefined && (lines === known.lines || !answered.has(lines));
  };
  const unflagged = missing.filter((known) => isLeftOut(known) && !known.omitted);
  const isBlind = unflagged.length > 1 && reading.sameInstructions && ![...matches.values()].some(linesOf);
  const titles = unflagged.slice(0, 3).map((known) => `"${eventOf(known).title}"`);
  const omission = `${counted(unflagged.length, "known upcoming event")} still in the text, such as ${titles.join(", ")}`;
  if (isBlind && !reading.acceptBlind) return { blind: `the answer left out all ${omission}` };

  const lastListed =
    found.by === "parser" &&
    all.length >= CAPPED_FEED_SIZE &&
    all
      .map(({ data }) => data.start)
      .sort()
      .at(-1);
  const isPastTheCap = (known: Sighting) => lastListed && eventOf(known).start >= lastListed;
  const mayBeUnread = unreadTest((found.by === "parser" && found.unreadable) || []);
  const ended = all.length - current.length;
  return {
    entries: entries.map((entry) => {
      const known = matches.get(entry);
      return { entry: known ? asPrinted(entry, known, linesOf(known)) : entry, known };
    }),
    gone: missing.filter((known) => !isLeftOut(known) && !isPastTheCap(known) && !mayBeUnread(known)),
    omitted: isBlind ? unflagged : [],
    notes: [
      ...(unflagged.length > 0 ? [`kept ${omission}, which the answer left out`] : []),
      ...(ended > 0 && found.by === "model" ? [`left out ${counted(ended, "event")} that had ended`] : []),
    ],
    texts,
  };
}
