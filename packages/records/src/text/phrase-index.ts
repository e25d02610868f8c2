import { hashOf } from "./hash.ts";

/** The first and last line of one occurrence of a phrase. */
export type Span = [number, number];

export const distance = ([first, last]: Span, line: number) => Math.max(first - line, line - last, 0);

const SPACE = 32;

/** By bisection, for a test that holds of the first items and of no other. */
function countWhile<Item>(items: readonly Item[], holds: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Of spans in page order, the one nearest to a line; the earlier of two that are as near. */
export function nearest(spans: Span[], line: number): Span | undefined {
  const earlier = countWhile(spans, (span) => span[1] < line);
  const [before, after] = [spans[earlier - 1], spans[earlier]];
  return before && (!after || distance(before, line) <= distance(after, line)) ? before : after;
}

/**
 * Finds phrases in folded lines by their rarest word, so that a long page is not scanned once for each entry. Words are
 * only numbers here, since making a string and a list for each took longer than all the searches.
 */
export class PhraseIndex {
  /** The lines, each word between two spaces. */
  readonly #text: string;
  readonly #lineStarts: number[] = [];
  /** By the hash of a word: how many there are, and the offset of the first. */
  readonly #counts: Int32Array;
  readonly #firsts: Int32Array;
  /** By half the offset of a word: that of the next with its hash, or 0. */
  readonly #nexts: Int32Array;
  readonly #found = new Map<string, Span[]>();

  constructor(lines: string[]) {
    const text = ` ${lines.join(" ")} `;
    this.#text = text;
    let offset = 1;
    for (const line of lines) {
      this.#lineStarts.push(offset);
      offset += line.length + 1;
    }
    this.#counts = new Int32Array((text.length >> 3) + 1);
    this.#firsts = new Int32Array(this.#counts.length);
    this.#nexts = new Int32Array((text.length >> 1) + 1);
    for (let end = text.length - 1, start = end; end > 0; end = --start) {
      while (text.charCodeAt(start - 1) !== SPACE) start--;
      const bucket = hashOf(text, start, end) % this.#counts.length;
      this.#counts[bucket] = (this.#counts[bucket] ?? 0) + 1;
      this.#nexts[start >> 1] = this.#firsts[bucket] ?? 0;
      this.#firsts[bucket] = start;
    }
  }

  /** Whole words only: "3 mars" is not in "13 mars". */
  find(folded: string): Span[] {
    const spans = this.#found.get(folded) ?? (folded === "" ? [] : this.#search(` ${folded} `));
    this.#found.set(folded, spans);
    return spans;
  }

  #search(phrase: string): Span[] {
    let rarest = { count: Infinity, first: 0, offset: 0 };
    for (let offset = 1, end = 0; offset < phrase.length; offset = end + 1) {
      end = phrase.indexOf(" ", offset);
      const bucket = hashOf(phrase, offset, end) % this.#counts.length;
      const count = this.#counts[bucket] ?? 0;
      if (count < rarest.count) rarest = { count, first: this.#firsts[bucket] ?? 0, offset };
    }
    const spans: Span[] = [];
    for (let word = rarest.first; word > 0; word = this.#nexts[word >> 1] ?? 0) {
      const from = word - rarest.offset;
      if (from >= 0 && this.#text.startsWith(phrase, from))
        spans.push([this.#lineAt(from + 1), this.#lineAt(from + phrase.length - 2)]);
    }
    return spans;
  }

  #lineAt(offset: number): number {
    return countWhile(this.#lineStarts, (start) => start <= offset) - 1;
  }
}
