import { foldText, type RawRecord } from "@vigie/records";
import { outline } from "./outline.ts";
import { evidenceOf, finder, titleOf, valuesOf } from "./quotes.ts";
import { type Build, type Section, sectionsOf } from "./sections.ts";

/** Every section that a record could have been read from. None, for one whose evidence is not in the text. */
export interface Placed {
  record: RawRecord;
  homes: Section[];
  /** Its values that the page gives elsewhere, such as one price for all evenings. */
  borrowed: string[];
}

/** Whether it took a value from the line over its heading. The page is then not cut where its entries begin. */
function beginsAbove({ homes, borrowed }: Placed, above: (section: Section) => Section | undefined): boolean {
  return homes.some((home) => {
    const [, ...rows] = above(home)?.text.split("\n") ?? [];
    const last = ` ${foldText(rows.at(-1) ?? "")} `;
    return home.text.startsWith("#") && borrowed.some((value) => last.includes(` ${value} `));
  });
}

function place(records: RawRecord[], sections: Section[]): Placed[] | undefined {
  const find = finder(sections.map(({ text }) => text));
  const placeOf = new Map(sections.map((section, index) => [section, index]));
  const placed: Placed[] = [];
  for (const record of records) {
    const evidence = evidenceOf(record)
      .map(find)
      .filter(({ size }) => size > 0);
    const title = find(titleOf(record));
    const quotes = evidence.length > 0 && title.size > 0 ? [title, ...evidence] : evidence;
    const candidates = [...new Set(quotes.flatMap((found) => [...found]))].flatMap((index) => sections[index] ?? []);
    const homes = candidates.filter((section) =>
      quotes.every((found) => [section, ...section.context].some((part) => found.has(placeOf.get(part) ?? -1))),
    );
    if (homes.length === 0 && evidence.length > 0) return undefined;
    const own = homes.flatMap((home) => [home, ...home.context]).map((part) => placeOf.get(part) ?? -1);
    const isElsewhere = (found: ReadonlySet<number>) => found.size > 0 && !own.some((index) => found.has(index));
    placed.push({ record, homes, borrowed: valuesOf(record).filter((value) => isElsewhere(find(value))) });
  }
  const above = (section: Section) => sections[(placeOf.get(section) ?? 0) - 1];
  return placed.some((one) => beginsAbove(one, above)) ? undefined : placed;
}

/** The last blocks, when they stay last while the event above them changes, and no record draws on them. */
function footOf(before: string[], after: string[], titled: Set<string>, used: Set<number>): number {
  const lastHeading = (texts: string[]) => outline(texts).findLastIndex(({ level }) => level > 0);
  const [old, now] = [lastHeading(before), lastHeading(after)];
  if (!titled.has(before[old] ?? "") || before[old] === after[now]) return 0;
  const most = Math.min(before.length - old, after.length - now) - 1;
  let count = 0;
  while (count < most && before.at(-1 - count) === after.at(-1 - count) && !used.has(before.length - 1 - count))
    count++;
  return count;
}

/** Finds how the page is built, as the way under which each of its records has a home. */
export function placeRecords(records: RawRecord[], before: string[], after: string[]) {
  const find = finder(before);
  const titled = new Set(records.flatMap((record) => [...find(titleOf(record))].map((index) => before[index] ?? "")));
  const used = new Set(
    records.flatMap((record) => [...valuesOf(record), ...evidenceOf(record)].flatMap((value) => [...find(value)])),
  );
  const footBlocks = footOf(before, after, titled, used);
  for (const daysLead of [true, false]) {
    const build: Build = { titled, daysLead, footBlocks };
    const sections = sectionsOf(before, build);
    const placed = place(records, sections);
    if (placed) return { build, sections, placed };
  }
  return undefined;
}
