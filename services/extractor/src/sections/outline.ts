import { clip } from "@vigie/contracts";
import { datelineKind, mentionsDate } from "./date-words.ts";

/** One block of a page's text, in its place. */
export interface Block {
  text: string;
  /** What it says to the blocks that it governs. */
  headline: string;
  /** Of the heading that it is, or 0. */
  level: number;
  dateline?: "period" | "day";
  /** The headings and datelines in force, in page order. */
  governors: number[];
}

const HEADING = /^(#{1,6}) .*/m;

export function blocksOf(text: string): string[] {
  return text.split(/\n{2,}/).filter((block) => block.trim() !== "");
}

/** A dated block with a heading in it is an event's card, which heads nothing but itself. */
function headingOf(text: string): RegExpExecArray | undefined {
  const heading = HEADING.exec(text) ?? undefined;
  return heading && (heading[0] === text || !mentionsDate(text)) ? heading : undefined;
}

export function outline(texts: string[]): Block[] {
  const blocks: Block[] = [];
  let headings: number[] = [];
  let period: number[] = [];
  let day: number[] = [];
  for (const [index, text] of texts.entries()) {
    const heading = headingOf(text);
    const level = heading?.[1]?.length ?? 0;
    const dateline = level === 0 ? datelineKind(text) : undefined;
    if (level > 0) headings = headings.filter((above) => (blocks[above]?.level ?? 0) < level);
    if (dateline) day = [];
    if (dateline === "period") period = [];
    const governors = [...headings, ...period, ...day].sort((a, b) => a - b);
    blocks.push({ text, headline: clip(heading?.[0] ?? text, 300), level, dateline, governors });
    if (level > 0) headings = [...headings, index];
    if (dateline === "period") period = [index];
    if (dateline === "day") day = [index];
  }
  return blocks;
}
