import { hasDate, hasTime, hasWords } from "./date-signs.ts";

/** Covers `text.slice(start, end)` of its line. A link around a picture covers nothing, and has a `label` instead. */
export interface Link {
  href: string;
  start: number;
  end: number;
  label?: string;
  /** In a cell of a calendar's grid, where one line holds several entries. */
  inGrid?: boolean;
}

export interface Picture {
  /** As written in the page. */
  src: string;
  /** Its name or its description calls it a poster. */
  named: boolean;
}

interface Measures {
  size: number;
  /** How much of `size` is the text of links. */
  linkedSize: number;
  lineCount: number;
  dated: boolean;
  worded: boolean;
  headed: boolean;
}

export interface Line extends Measures {
  kind: "line";
  text: string;
  /** Of a heading, or 0. */
  level: number;
  links: Link[];
  pictures: Picture[];
  /** The day that an attribute gives, for an entry whose text gives none. */
  day?: string;
}

/** What one element holds. */
export interface Group extends Measures {
  kind: "group";
  tag: string;
  /** Alike for the entries of one listing. */
  signature: string;
  children: Part[];
  /** Whether several entries are somewhere inside. A few dated lines may just as well be one entry's details. */
  listing: "no" | "maybe" | "yes";
}

export type Part = Line | Group;

export const ENTRY_TAGS = new Set(["li", "tr", "article"]);
/** Up to this many like parts may be the details of one entry. */
const MAX_DETAILS = 3;
const MAX_ENTRY_LINE_LENGTH = 300;

export function lineOf(text: string, links: Link[] = [], pictures: Picture[] = [], level = 0): Line {
  const dated = hasDate(text);
  return {
    kind: "line",
    text,
    level,
    links,
    pictures,
    day: undefined,
    size: text.length,
    linkedSize: links.reduce((sum, link) => sum + link.end - link.start, 0),
    lineCount: text === "" ? 0 : 1,
    dated,
    worded: dated || text.length < 12 ? hasWords(text) : true,
    headed: level > 0,
  };
}

/** A weekly class has no date, only a name and a time. */
export const isTimedEntry = ({ text }: Line) => hasTime(text) && hasWords(text);

export function linesOf(part: Part, lines: Line[] = []): Line[] {
  if (part.kind === "line") lines.push(part);
  else for (const child of part.children) linesOf(child, lines);
  return lines;
}

export function joinLines(lines: Line[], separator: string, level = 0): Line {
  let text = "";
  const links: Link[] = [];
  lines.forEach((line, index) => {
    if (index > 0 && (separator !== " " || (text !== "" && line.text !== ""))) text += separator;
    for (const link of line.links)
      links.push({ ...link, start: link.start + text.length, end: link.end + text.length });
    text += line.text;
  });
  const pictures = lines.flatMap((line) => line.pictures);
  const joined = lineOf(text, links, pictures, level);
  joined.day = lines.find(({ day }) => day)?.day;
  return joined;
}

function listingOf(children: Part[]): Group["listing"] {
  const [first] = children;
  if (children.length < 2) return first?.kind === "group" ? first.listing : "no";
  let listing: Group["listing"] = "no";
  let datedEntries = 0;
  const counts = new Map<string, number>();
  for (const child of children) {
    if (child.kind === "group" && child.listing === "yes") return "yes";
    if (child.kind === "group" && child.listing === "maybe") listing = "maybe";
    // A long paragraph that mentions a date is prose.
    const isDatedEntry =
      child.dated && child.worded && (child.headed || child.size < child.lineCount * MAX_ENTRY_LINE_LENGTH);
    if (isDatedEntry && ++datedEntries > MAX_DETAILS) return "yes";
    if (child.kind === "line" || !(isDatedEntry || (child.headed && child.lineCount > 1))) continue;
    const count = (counts.get(child.signature) ?? 0) + 1;
    counts.set(child.signature, count);
    if (count > MAX_DETAILS || (count > 1 && isDatedEntry && ENTRY_TAGS.has(child.tag))) return "yes";
    if (count > 1) listing = "maybe";
  }
  return listing;
}

export function groupOf(tag: string, signature: string, children: Part[]): Group {
  const group: Group = {
    kind: "group",
    tag,
    signature,
    children,
    listing: listingOf(children),
    size: 0,
    linkedSize: 0,
    lineCount: 0,
    dated: false,
    worded: false,
    headed: false,
  };
  for (const child of children) {
    group.size += child.size;
    group.linkedSize += child.linkedSize;
    group.lineCount += child.lineCount;
    group.dated ||= child.dated;
    group.worded ||= child.worded;
    group.headed ||= child.headed;
  }
  return group;
}
