import { addTo } from "@vigie/contracts";
import { foldText } from "@vigie/records";
import { changesPlans, isBadge, mentionsDate } from "./date-words.ts";
import type { Placed } from "./homes.ts";
import { evidenceOf, finder, titleOf, valuesOf } from "./quotes.ts";
import { meaningOf, type Section } from "./sections.ts";

export interface Affected {
  /** Sections that are new, or now mean something else. */
  added: Section[];
  removed: Section[];
  /** The sections to read, and those that are sent only so that they can be understood. */
  read: Set<Section>;
  context: Set<Section>;
  /** The records that stand as they are. The others have left the page, or will be in the answer. */
  kept: Placed[];
  gone: Placed[];
}

function grouping<Key, Value>(pairs: [Key, Value][]): (key: Key) => Value[] {
  const groups = new Map<Key, Value[]>();
  for (const [key, value] of pairs) addTo(groups, key, value);
  return (key) => groups.get(key) ?? [];
}

const linesOf = (sections: Section[]) => sections.flatMap(({ text }) => text.split("\n\n"));

/** Whether a notice such as "pas de cours le 24 mars" came or went. It may bear on any entry of the page. */
function noticeChanged(before: Section[], after: Section[], gone: Placed[]): boolean {
  const goneTitles = gone.map(({ record }) => titleOf(record));
  const isAboutOwnEntry = (text: string) => goneTitles.some((title) => foldText(text).includes(title));
  const [old, now] = [new Set(linesOf(before)), new Set(linesOf(after))];
  const differing = [...[...old].filter((text) => !now.has(text)), ...[...now].filter((text) => !old.has(text))];
  return differing.some((text) => changesPlans(text) && !isAboutOwnEntry(text));
}

/** Each badge at the edge of a block, with the block across that edge: the text does not say which one it is on. */
function looseBadges(sections: Section[]): string {
  const blocks = linesOf(sections).filter(Boolean);
  const badges = blocks.flatMap((block, at) => {
    const rows = block.split("\n");
    const across = [isBadge(rows[0] ?? "") && blocks[at - 1], isBadge(rows.at(-1) ?? "") && blocks[at + 1]];
    return across.some((other) => other !== false) ? JSON.stringify([block, across]) : [];
  });
  return badges.sort().join();
}

/** The records that one of these sections speaks of, as "le bal folk commencera à 21h" does from among the news. */
function spokenOf(placed: Placed[], sections: Section[]): Placed[] {
  const find = finder(sections.map(({ text }) => text));
  const isDated = sections.map(({ text, isEntry }) => isEntry || mentionsDate(text));
  return placed.filter(({ record }) => {
    // With another day, the same title is another evening of the series.
    const day = find(/\b\d\d?\b/.exec(evidenceOf(record).join(" "))?.[0] ?? "");
    return [...find(titleOf(record))].some((at) => !isDated[at] || day.has(at));
  });
}

/** Decides what must be read after a change. Returns nothing when that is the whole page. */
export function affectedBy(before: Section[], after: Section[], placed: Placed[]): Affected | undefined {
  const ids = new Map<string, number>();
  const [oldMeanings, newMeanings] = [meaningOf(before, ids), meaningOf(after, ids)];
  const known = new Set(oldMeanings.values());
  const withMeaning = grouping([...newMeanings].map(([section, meaning]) => [meaning, section]));
  const successors = (old: Section) => withMeaning(oldMeanings.get(old) ?? "");
  const added = after.filter((section) => section.text !== "" && !known.has(newMeanings.get(section) ?? ""));
  const removed = before.filter((section) => successors(section).length === 0);
  const gone = placed.filter(({ homes }) => homes.length > 0 && homes.flatMap(successors).length === 0);
  if (noticeChanged(before, after, gone) || looseBadges(before) !== looseBadges(after)) return undefined;

  const residents = grouping(
    placed.flatMap((one) => one.homes.flatMap(successors).map((home): [Section, Placed] => [home, one])),
  );
  const dependents = grouping(
    after.flatMap((section) => section.context.map((above): [Section, Section] => [above, section])),
  );
  const read = new Set(added);
  const readAll = (sections: Section[]) => {
    for (const section of sections) read.add(section);
  };

  const homes = new Set(placed.flatMap(({ homes }) => homes));
  const listsAddedTo = new Set(added.flatMap(({ isEntry, context }) => (isEntry ? context.slice(0, 1) : [])));
  for (const section of removed) {
    readAll(section.context.filter((above) => homes.has(above)).flatMap(successors));
    // Dated text that gave no record was rewritten: it is a note about the list, not an entry of it.
    if (!section.isEntry || homes.has(section)) continue;
    for (const head of section.context.slice(0, 1).flatMap(successors))
      if (listsAddedTo.delete(head)) readAll(dependents(head));
  }

  const [inRemoved, onPage] = [finder(removed.map(({ text }) => text)), finder(after.map(({ text }) => text))];
  const removedProse = removed.filter((section) => !homes.has(section));
  const inRemovedProse = finder(removedProse.map(({ text }) => text));
  for (const { homes } of spokenOf(placed, [...added, ...removedProse])) readAll(homes.flatMap(successors));
  for (const { record, homes, borrowed } of placed) {
    // A venue or a price may have been read from far away.
    const lostValue =
      borrowed.some((value) => inRemovedProse(value).size > 0) ||
      valuesOf(record).some((value) => inRemoved(value).size > 0 && onPage(value).size === 0);
    if (lostValue || homes.some((home) => successors(home).length === 0)) readAll(homes.flatMap(successors));
  }

  // A record that is partly in what is sent must be in it whole. A set's iteration takes in what is added on the way.
  const [reread, context] = [new Set<Placed>(), new Set<Section>()];
  for (const section of read) {
    for (const above of section.context) (residents(above).length > 0 ? read : context).add(above);
    if (residents(section).length > 0) readAll(dependents(section));
    for (const resident of residents(section)) {
      if (reread.size < reread.add(resident).size) readAll(resident.homes.flatMap(successors));
    }
  }
  const left = new Set([...gone, ...reread]);
  return { added, removed, read, context, gone, kept: placed.filter((one) => !left.has(one)) };
}
