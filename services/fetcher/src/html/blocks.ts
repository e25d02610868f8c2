// Decides where one entry ends and the next begins. When the markup leaves a doubt, lines stay together: a block
// that holds two entries costs a few tokens, and an entry cut in two may be misread.
import { ENTRY_TAGS, type Group, groupOf, type Line, linesOf, type Part } from "./parts.ts";

export interface Block {
  lines: Line[];
  /** In a header, a footer or a sidebar of the page. */
  marginal: boolean;
}

const MAX_ENTRY_LENGTH = 6000;
/** For what merely holds a date, with no other sign of being an entry. */
const MAX_LOOSE_ENTRY_LENGTH = 2000;
const CONTAINERS = new Set(["html", "body", "main", "ul", "ol", "table", "tbody", "thead"]);
const MARGINS = new Set(["header", "footer", "aside", "nav"]);

function isEntry(group: Group, repeated: boolean, pageSize: number): boolean {
  if (group.lineCount <= 1) return true;
  if (group.listing === "yes" || CONTAINERS.has(group.tag)) return false;
  // A lone row may lay out the whole page.
  if ((ENTRY_TAGS.has(group.tag) && (repeated || group.tag !== "tr")) || (repeated && (group.dated || group.headed)))
    return group.size <= MAX_ENTRY_LENGTH;
  return group.listing === "no" && group.dated && group.size <= Math.min(MAX_LOOSE_ENTRY_LENGTH, 0.8 * pageSize);
}

const isTitle = (part: Part) => (part.headed && part.lineCount === 1) || (part.kind === "group" && part.tag === "dt");

/** Cuts before each heading, term and rule. */
function runsOf(children: Part[]): Part[][] {
  const runs: Part[][] = [];

  for (const child of children) {
    if (runs.length === 0 || isTitle(child) || (child.kind === "group" && child.tag === "hr")) runs.push([]);
    runs.at(-1)?.push(child);
  }
  return runs;
}

/** A title and its paragraphs, side by side with the next ones and with no element around them. */
function isFlatEntry(run: Part[], runs: Part[][]): boolean {
  const [first, ...rest] = run;
  if (!first || runs.length < 2 || rest.some((part) => part.headed)) return false;
  if (isTitle(first) && linesOf(first).some((line) => line.level === 1)) return false;
  const holdsEntries = (part: Part) =>
    part.kind === "group" && (ENTRY_TAGS.has(part.tag) || (CONTAINERS.has(part.tag) && part.dated));
  const opener = isTitle(first) ? first : (runs[1]?.[0] ?? first);
  const isDelimited = isTitle(first) || (opener.kind === "group" && opener.tag === "hr");
  if (!isDelimited || run.some(holdsEntries)) return false;
  const group = groupOf("div", "div", run);
  return (
    group.listing === "no" &&
    group.size <= MAX_ENTRY_LENGTH &&
    (group.dated || (first.kind === "group" && first.tag === "dt"))
  );
}

/** In lines that only breaks separate, each dated line opens an entry, provided that the first does. */
function splitLines(lines: Line[]): Line[][] {
  const opens = (line: Line) => line.dated && line.worded;
  const [first, last] = [lines[0], lines.at(-1)];
  const isList = lines.filter(opens).length > 1 && first && last && (opens(first) || lines.slice(1).every(opens));
  if (!isList) return [lines];
  const entries: Line[][] = [];
  for (const line of lines) {
    if (opens(line) || entries.length === 0) entries.push([]);
    entries.at(-1)?.push(line);
  }
  return entries;
}

function collect(group: Group, inMargin: boolean, blocks: Block[], pageSize: number): void {
  const { children } = group;
  if (children.every((child) => child.kind === "line")) {
    for (const lines of splitLines(children)) blocks.push({ lines, marginal: inMargin });
    return;
  }
  const counts = new Map<string, number>();
  for (const child of children) {
    if (child.kind === "group") counts.set(child.signature, (counts.get(child.signature) ?? 0) + 1);
  }
  const runs = runsOf(children);
  for (const run of runs) {
    if (isFlatEntry(run, runs)) {
      blocks.push({ lines: run.flatMap((part) => linesOf(part)), marginal: inMargin });
      continue;
    }
    for (const part of run) {
      const marginal = inMargin || (part.kind === "group" && MARGINS.has(part.tag));
      if (part.kind === "line" || isEntry(part, (counts.get(part.signature) ?? 0) > 1, pageSize)) {
        blocks.push({ lines: linesOf(part), marginal });
      } else collect(part, marginal, blocks, pageSize);
    }
  }
}

export function blocksOf(root: Group): Block[] {
  const blocks: Block[] = [];
  collect(root, false, blocks, root.size);
  return blocks.filter(({ lines }) => lines.length > 0);
}
