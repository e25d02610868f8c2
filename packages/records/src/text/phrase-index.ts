import { addTo } from "@vigie/contracts";

/** The first and last line of one occurrence of a phrase. */
export type Span = [number, number];

export const distance = ([first, last]: Span, line: number) => Math.max(first - line, line - last, 0);

/** Of spans in page order, the one nearest to a line; the earlier of two that are as near. */
export function nearest(spans: Span[], line: number): Span | undefined {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle]?.[1] ?? 0) < line) low = middle + 1;
    else high = middle;
  }
  const [before, after] = [spans[low - 1], spans[low]];
  return before && (!after || distance(before, line) <= distance(after, line)) ? before : after;
}

/** Finds phrases in folded lines by their rarest word, so that a long page is not scanned once for each entry. */
export class PhraseIndex {
  readonly #words: string[] = [];
  readonly #lineOfWord: number[] = [];
  readonly #positions = new Map<string, number[]>();
  readonly #found = new Map<string, Span[]>();

  constructor(lines: string[]) {
    for (const [line, folded] of lines.entries()) {
      for (const word of folded.split(" ")) {
        addTo(this.#positions, word, this.#words.push(word) - 1);
        this.#lineOfWord.push(line);
      }
    }
  }

  /** Whole words only: "3 mars" is not in "13 mars". */
  find(folded: string): Span[] {
    const spans = this.#found.get(folded) ?? this.#search(folded.split(" "));
    this.#found.set(folded, spans);
    return spans;
  }

  #search(wanted: string[]): Span[] {
    const rarest = wanted
      .map((word, offset) => ({ offset, positions: this.#positions.get(word) ?? [] }))
      .reduce((a, b) => (b.positions.length < a.positions.length ? b : a));
    return rarest.positions
      .map((position) => position - rarest.offset)
      .filter((from) => wanted.every((word, offset) => this.#words[from + offset] === word))
      .map((from) => [this.#lineOfWord[from] ?? 0, this.#lineOfWord[from + wanted.length - 1] ?? 0]);
  }
}
