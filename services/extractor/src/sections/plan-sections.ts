import type { Snapshot, SnapshotImage } from "@vigie/contracts";
import { foldText, type RawRecord } from "@vigie/records";
import { GAP } from "../model/parts.ts";
import { type Affected, affectedBy } from "./affected.ts";
import { type Counters, type Fetch, ignorableChanges } from "./counters.ts";
import { changesPlans, isBadge, mentionsDate } from "./date-words.ts";
import { type Placed, placeRecords } from "./homes.ts";
import { blocksOf } from "./outline.ts";
import { finder } from "./quotes.ts";
import { type Section, sectionsOf } from "./sections.ts";

export interface Change {
  before: Snapshot;
  /** What a model found in `before`. */
  records: RawRecord[];
  after: Snapshot;
  counters: Counters;
  fetch: Fetch;
}

export type SectionPlan =
  | { read: "whole" }
  | { read: "nothing"; keep: RawRecord[]; why: "counter" | "removed" | "reordered" }
  | { read: "sections"; keep: RawRecord[]; text: string; images: SnapshotImage[] };

const WHOLE: SectionPlan = { read: "whole" };
/** Characters sent from each end of a section that is only context, and of the page's standing notices. */
const CONTEXT_LENGTH = 500;

function within(length: number, places: number[], blocks: string[]): number[] {
  let room = length;
  return places.filter((place) => {
    const fits = (blocks[place]?.length ?? 0) <= room;
    if (fits) room -= blocks[place]?.length ?? 0;
    return fits;
  });
}

function excerptOf(blocks: string[], sections: Section[], { read, context }: Affected, placed: Placed[]): string {
  const ends = [...context].flatMap(({ blocks: places }) => [
    ...places.slice(0, 1),
    ...within(CONTEXT_LENGTH, places, blocks),
    ...within(CONTEXT_LENGTH, places.toReversed(), blocks),
  ]);
  const inhabited = new Set(placed.flatMap(({ homes }) => homes.map(({ text }) => text)));
  const prose = sections.filter(({ text }) => !inhabited.has(text)).flatMap((section) => section.blocks);
  const notices = prose.filter((place) => changesPlans(blocks[place] ?? "") && !isBadge(blocks[place] ?? ""));
  // What gave the known entries their venue or price may give a new one the same. A dated block is left out:
  // it gave no record where it stands, and might give one away from its headings.
  const inProse = finder(prose.map((place) => blocks[place] ?? "").map((text) => (mentionsDate(text) ? "" : text)));
  const lenders = placed.flatMap(({ borrowed }) => borrowed).map((value) => inProse(value).values().next().value);
  const sent = [
    ...new Set([
      ...[...read].flatMap((section) => section.blocks),
      ...ends,
      ...lenders.flatMap((at) => prose[at ?? -1] ?? []),
      ...within(CONTEXT_LENGTH, notices, blocks),
    ]),
  ];
  return sent
    .sort((a, b) => a - b)
    .flatMap((place, at) => [...(place > (sent[at - 1] ?? -1) + 1 ? [GAP] : []), blocks[place]])
    .join("\n\n");
}

const lacking = (images: SnapshotImage[], others: SnapshotImage[]) =>
  images.filter(({ hash }) => !others.some((other) => other.hash === hash));
const lengthOf = (sections: Iterable<Section>) => [...sections].reduce((sum, { text }) => sum + text.length, 0);

/**
 * Chooses the least that a model must see of a changed page for its records to be those of a whole reading. In any
 * doubt, that is the whole page.
 */
export function planSections({ before, records, after, counters, fetch }: Change): SectionPlan {
  const [oldBlocks, blocks] = [blocksOf(before.text), blocksOf(after.text)];
  const ignored = ignorableChanges(oldBlocks, blocks, counters, fetch);
  const compared = blocks.map((block) => ignored.get(block) ?? block);
  const earlier = placeRecords(records, oldBlocks, compared);
  if (!earlier) return WHOLE;
  const sections = sectionsOf(compared, earlier.build);
  const affected = affectedBy(earlier.sections, sections, earlier.placed);
  if (!affected || 2 * lengthOf(affected.read) > lengthOf(sections)) return WHOLE;

  const isTextSame = affected.added.length + affected.removed.length === 0;
  const hasUnplaced = earlier.placed.some(({ homes }) => homes.length === 0);
  if (hasUnplaced && !isTextSame && before.images.length === 0) return WHOLE;
  // An image is taken for an entry's own only when it comes or goes with one.
  const images = lacking(after.images, before.images);
  if (images.length > affected.added.filter(({ text }) => mentionsDate(text)).length) return WHOLE;
  const imagesLeft = lacking(before.images, after.images).length;
  if (imagesLeft > (hasUnplaced ? 0 : affected.gone.length)) return WHOLE;

  const keep = affected.kept.map(({ record }) => record);
  if (affected.read.size === 0)
    return { read: "nothing", keep, why: !isTextSame ? "removed" : ignored.size > 0 ? "counter" : "reordered" };
  // What is read again may have drawn on a poster, or a poster's record on it.
  const unsentImages = after.images.length - images.length;
  const isOnlyGrowth = affected.removed.length === 0 && keep.length === records.length;
  if (unsentImages > 0 && !isOnlyGrowth && (hasUnplaced || keep.length === 0)) return WHOLE;
  return { read: "sections", keep, images, text: excerptOf(blocks, sections, affected, earlier.placed) };
}

/** One list, in which a record that the answer repeats is there once. */
export function mergeRecords(keep: RawRecord[], read: RawRecord[]): RawRecord[] {
  const keyOf = ({ title, start, venue = "", town = "" }: RawRecord) => foldText(`${title} ${start} ${venue} ${town}`);
  const fresh = new Set(read.map(keyOf));
  return [...keep.filter((record) => !fresh.has(keyOf(record))), ...read];
}
