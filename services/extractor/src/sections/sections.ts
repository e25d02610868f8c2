import { mentionsDate, mentionsTime } from "./date-words.ts";
import { type Block, outline } from "./outline.ts";

/** The least of a page that can be read apart from the rest, given its context. */
export interface Section {
  /** Places in the page's blocks. */
  blocks: number[];
  text: string;
  /** The sections without which it could mean something else: its headings, their introductions, its day. */
  context: Section[];
  /** One block of a list. The sections of one list have the same first context. */
  isEntry: boolean;
}

/** What an earlier reading showed of how the page is built. */
export interface Build {
  /** Blocks that hold a record's title. Under a heading that does, everything is about that one event. */
  titled: ReadonlySet<string>;
  /** Whether a date that stands just before a heading belongs to that heading, or to the one before. */
  daysLead: boolean;
  /** How many of the last blocks are the page's foot, which belongs to no event. */
  footBlocks: number;
}

/** From each heading to the next. */
function groupsOf(blocks: Block[], end: number): number[][] {
  const groups: number[][] = [[]];
  for (const [index, { level }] of blocks.slice(0, end).entries()) {
    if (level > 0) groups.push([]);
    groups.at(-1)?.push(index);
  }
  return groups;
}

/**
 * Cuts a page into sections. A heading with what follows it is one section, unless what follows is a list of dated
 * blocks: each of those is then a section. Text between entries may head those below it or finish the one above,
 * and text after them may speak of them all, so it is context to each that it could belong to.
 */
export function sectionsOf(texts: string[], { titled, daysLead, footBlocks }: Build): Section[] {
  const blocks = outline(texts);
  const sections: Section[] = [];
  const add = (places: number[], context: (Section | undefined)[], isEntry = false): Section => {
    const text = places.map((place) => texts[place]).join("\n\n");
    const section = { blocks: places, text, context: context.filter((above) => above !== undefined), isEntry };
    sections.push(section);
    return section;
  };
  const isEntry = (place: number) => {
    const { text = "", level, dateline, governors = [] } = blocks[place] ?? {};
    if (level || dateline) return false;
    const isUnderDate = governors.some((above) => blocks[above]?.dateline || /\d/.test(blocks[above]?.headline ?? ""));
    return mentionsDate(text) || (isUnderDate && mentionsTime(text));
  };

  let heads: { level: number; section: Section }[] = [];
  // A date stays in force over the headings that follow it, until one of a higher level than the first of them.
  const dates: { period?: Section; day?: Section; level?: number } = {};
  function addDateline(place: number, above: Section[]) {
    const isPeriod = blocks[place]?.dateline === "period";
    const section = add([place], [...above, isPeriod ? undefined : dates.period]);
    Object.assign(dates, isPeriod ? { period: section, day: undefined } : { day: section }, { level: undefined });
  }

  function addList(body: number[], above: Section[]) {
    const entries: Section[] = [];
    let between: Section | undefined;
    for (let at = 0; at < body.length; at++) {
      const place = body[at] ?? 0;
      if (blocks[place]?.dateline) addDateline(place, above);
      else if (isEntry(place)) entries.push(add([place], [...above, dates.period, dates.day, between], true));
      else {
        const run = [place];
        for (
          let next = body[at + 1];
          next !== undefined && !isEntry(next) && !blocks[next]?.dateline;
          next = body[++at + 1]
        )
          run.push(next);
        between = add(run, above);
        for (const entry of at === body.length - 1 ? entries : entries.slice(-1)) entry.context.push(between);
      }
    }
    dates.day = undefined;
  }

  const end = texts.length - footBlocks;
  for (const group of groupsOf(blocks, end)) {
    const { level = 0, text = "" } = blocks[group[0] ?? -1] ?? {};
    const next = (group.at(-1) ?? -1) + 1;
    const leads = (place?: number) =>
      blocks[place ?? -1]?.dateline === "period" || (daysLead && blocks[place ?? -1]?.dateline);
    const leading: number[] = [];
    while (next < end && leads(group.at(-1))) leading.unshift(...group.splice(-1));

    heads = heads.filter((head) => head.level < level);
    if (level < (dates.level ?? 0)) Object.assign(dates, { period: undefined, day: undefined });
    dates.level ??= level;
    const isList = !(level > 0 && titled.has(text)) && group.some(isEntry);
    const bodyAt = isList ? group.findIndex((place) => isEntry(place) || blocks[place]?.dateline) : group.length;
    const ancestors = heads.map(({ section }) => section);
    const head = add(group.slice(0, bodyAt), [...ancestors, dates.period, dates.day]);
    heads.push({ level, section: head });
    if (isList) addList(group.slice(bodyAt), [head, ...ancestors]);
    const nextLevel = blocks[next]?.level ?? 0;
    for (const place of leading)
      addDateline(
        place,
        heads.filter((above) => above.level < nextLevel).map(({ section }) => section),
      );
  }

  if (footBlocks > 0) {
    const last = sections.filter(
      ({ blocks: [first = -1] }) => (blocks[first]?.level ?? 0) > 0 && titled.has(texts[first] ?? ""),
    );
    const foot = add([...texts.keys()].slice(end), []);
    for (const section of last) section.context.push(foot);
  }
  return sections;
}

/** Equal for sections that say the same in the same context, wherever they stand. */
export function meaningOf(sections: Section[], ids: Map<string, number>): Map<Section, string> {
  const idOf = ({ text }: Section) => ids.get(text) ?? ids.set(text, ids.size).size - 1;
  const own = new Map(sections.map((section) => [section, idOf(section)]));
  const meaning = (section: Section) => {
    const side = (other: Section) => ((other.blocks[0] ?? 0) > (section.blocks[0] ?? 0) ? "below" : "");
    return [section, ...section.context].map((part) => `${side(part)}${own.get(part)}`).join();
  };
  return new Map(sections.map((section) => [section, meaning(section)]));
}
