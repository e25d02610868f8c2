import { estimateTokens } from "@vigie/contracts";
import { blocksOf, outline } from "../sections/outline.ts";
import type { Document } from "./prompt.ts";

/** Models drop entries from longer lists, and their answers outgrow the output cap. */
const PART_TOKENS = 8000;
/** Above this a request gets the longer timeout. */
export const LONG_TOKENS = 3000;
/** Below this, halving cannot be what a model needs. */
const MIN_TOKENS = 50;
const OVERLAP_BLOCKS = 2;
/** A longer block is a whole entry or a description, not the title or date of what follows. */
const MAX_OVERLAP_LENGTH = 200;

export const GAP = "[…]";

/** Cuts an oversized block at line ends, or failing that at spaces. */
function piecesOf(block: string, maxLength: number): string[] {
  const pieces: string[] = [];
  let from = 0;
  while (block.length - from > maxLength) {
    const window = block.slice(from, from + maxLength);
    const end = [window.lastIndexOf("\n"), window.lastIndexOf(" ")].find((at) => at > maxLength / 4) ?? maxLength;
    pieces.push(window.slice(0, end));
    from += end;
  }
  return [...pieces, block.slice(from)];
}

/**
 * Splits a text at block boundaries, losing nothing. A later part repeats the headings and dates that govern its
 * first block, and the end of the part before, so that an entry that lies across the cut is whole in one of them.
 */
export function splitText(text: string, maxTokens: number): string[] {
  if (estimateTokens(text) <= maxTokens) return [text];
  const maxLength = maxTokens * 4;
  const sections = outline(blocksOf(text).flatMap((block) => piecesOf(block, Math.ceil(maxLength / 8))));
  // Parts of even size, since a last scrap would cost a request of its own.
  const target = text.length / Math.ceil(text.length / maxLength);
  const parts: string[][] = [];
  let offset = 0;
  for (const [index, section] of sections.entries()) {
    if (offset >= parts.length * target - section.text.length / 2 || parts.length === 0) {
      const overlap = sections.slice(Math.max(0, index - OVERLAP_BLOCKS), index);
      const governors = (overlap[0] ?? section).governors.map((governor) => sections[governor]?.headline ?? "");
      parts.push(
        index === 0
          ? []
          : [...governors, GAP, ...overlap.map(({ text }) => (text.length > MAX_OVERLAP_LENGTH ? GAP : text))],
      );
    }
    parts.at(-1)?.push(section.text);
    offset += section.text.length;
  }
  return parts.map((blocks) => blocks.join("\n\n"));
}

/** A long page in parts. Its images go with the first. */
export function partsOf(document: Document): Document[] {
  const texts = splitText(document.text, PART_TOKENS);
  if (texts.length === 1) return [document];
  return texts.map((text, index) => ({ ...document, text, excerpt: true, images: index === 0 ? document.images : [] }));
}

/** Smaller documents that together hold all of this one, or none when it cannot get smaller. */
export function halve(document: Document): Document[] {
  const { text, images } = document;
  const tokens = estimateTokens(text);
  const texts = tokens < MIN_TOKENS ? [text] : splitText(text, Math.ceil(tokens / 2));
  const isShorter = texts.length > 1 && texts.every((half) => half.length < text.length * 0.95);
  if (!isShorter && images.length < 2) return [];
  const halves = isShorter ? texts : [text, text];
  const each = Math.ceil(images.length / halves.length);
  return halves.map((half, index) => ({
    ...document,
    text: half,
    excerpt: true,
    images: images.slice(index * each, (index + 1) * each),
  }));
}
