import { dateTokens, showsADate } from "../dates/mentions.ts";
import { MONTHS, SAYS_PAGE_AGE } from "../dates/vocabulary.ts";
import { evidenceFragments, foldText } from "./fold.ts";

/** Where an entry is in a page. */
export interface Spot {
  /** The lines of its evidence and, when it is near, of its title. */
  lines: number[];
  /** The line of the evidence that is nearest to the title. */
  line: number;
  /** Lines between the title and the date; absent when the title is not in the text. */
  gap?: number;
}

/** A heading or a short line that gives the year of what follows. */
export interface YearLabel {
  years: number[];
  months: number[];
  isHeading: boolean;
}

const MAX_OCCURRENCES = 200;
const NEAR_LINES = 8;
const EXCERPT_LENGTH = 360;

/** A quick 32-bit hash. A collision makes one line look as old as another, and no more. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** A page's text, prepared for finding quotes in it. */
export class PageText {
  readonly lines: string[];
  readonly folded: string[];
  readonly #whole: string;
  /** Where each line begins in `#whole`. */
  readonly #offsets: number[] = [];
  #tokens?: string[];
  #labels?: (YearLabel | undefined)[];

  constructor(readonly text: string) {
    const lines = text.split("\n").map((line) => ({ line, folded: foldText(line) }));
    const kept = lines.filter(({ folded }) => folded !== "");
    this.lines = kept.map(({ line }) => line);
    this.folded = kept.map(({ folded }) => folded);
    this.#whole = ` ${this.folded.join(" ")} `;
    let offset = 0;
    for (const folded of this.folded) {
      this.#offsets.push(offset);
      offset += folded.length + 1;
    }
  }

  get tokens(): string[] {
    this.#tokens ??= dateTokens(this.text);
    return this.#tokens;
  }

  #lineAt(offset: number): number {
    let [low, high] = [0, this.#offsets.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.#offsets[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** The first and last line of each occurrence. Whole words only: "3 mars" is not in "13 mars". */
  #find(folded: string): [number, number][] {
    const found: [number, number][] = [];
    const wanted = ` ${folded} `;
    for (let at = this.#whole.indexOf(wanted); at >= 0; at = this.#whole.indexOf(wanted, at + 1)) {
      if (found.push([this.#lineAt(at), this.#lineAt(at + folded.length - 1)]) === MAX_OCCURRENCES) break;
    }
    return found;
  }

  /** Finds a quote; where it occurs several times, beside the title. */
  locate(evidence: string, title: string): Spot | undefined {
    const fragments = evidenceFragments(evidence).map((fragment) => this.#find(fragment));
    const [rarest] = fragments.toSorted((a, b) => a.length - b.length);
    if (!rarest?.[0]) return undefined;
    const titles = this.#find(foldText(title)).map(([first]) => first);
    const distance = ([first, last]: [number, number], line: number) => Math.max(first - line, line - last, 0);
    let best = { line: rarest[0][0], title: -1, gap: Infinity };
    // A month in a heading is rare too, but the fragment that is nearest to the title is the entry's own.
    for (const span of fragments.filter((spans) => spans.length === rarest.length).flat()) {
      for (const title of titles) {
        if (distance(span, title) < best.gap) best = { line: span[0], title, gap: distance(span, title) };
      }
    }
    const spans = fragments.map((all) =>
      all.reduce((a, b) => (distance(b, best.line) < distance(a, best.line) ? b : a)),
    );
    const lines = spans.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, at) => first + at));
    if (best.gap <= NEAR_LINES) lines.push(best.title);
    const gap = best.title < 0 ? undefined : Math.max(...spans.map((span) => distance(span, best.title)));
    return { lines: [...new Set(lines)].sort((a, b) => a - b), line: best.line, gap };
  }

  /** The entry's own lines, each cut down to the surroundings of the quote. */
  textAt({ lines }: Pick<Spot, "lines">, evidence: string): string {
    const [opening = ""] = evidence.split(/…|\.{3}|\n/);
    const cut = (line: string) => {
      if (line.length <= 2 * EXCERPT_LENGTH) return line;
      const from = Math.max(0, line.toLowerCase().indexOf(opening.trim().toLowerCase()) - EXCERPT_LENGTH / 2);
      return `${from > 0 ? "…" : ""}${line.slice(from, from + 2 * EXCERPT_LENGTH)}…`;
    };
    return lines.map((line) => cut(this.lines[line] ?? "")).join("\n");
  }

  /** The entry's lines, with their neighbours while there is room. */
  excerptAt(spot: Spot, evidence: string): string {
    const lines = new Set(spot.lines);
    let length = spot.lines.reduce((sum, line) => sum + (this.lines[line]?.length ?? 0), 0);
    for (const line of [spot.line + 1, spot.line - 1]) {
      const text = this.lines[line];
      if (text === undefined || lines.has(line) || length + text.length > EXCERPT_LENGTH) continue;
      lines.add(line);
      length += text.length;
    }
    return this.textAt({ lines: [...lines].sort((a, b) => a - b) }, evidence);
  }

  foldedAt({ lines }: Spot): string {
    return lines.map((line) => this.folded[line]).join(" ");
  }

  /** The nearest year above a line. A heading's year holds until the next heading of its rank. */
  yearLabelAt(line: number): YearLabel | undefined {
    this.#labels ??= this.#readLabels();
    return this.#labels[line];
  }

  #readLabels(): (YearLabel | undefined)[] {
    let open: { rank: number; label: YearLabel }[] = [];
    return this.lines.map((line, at) => {
      const folded = this.folded[at] ?? "";
      const rank = /^#+(?= )/.exec(line)?.[0].length;
      if (rank) open = open.filter((above) => above.rank < rank);
      const [, first, second] = /\b(20\d\d)(?: (20\d\d|\d\d)\b)?/.exec(folded) ?? [];
      const isLabel = first && folded.length < 80 && !line.includes("©") && !SAYS_PAGE_AGE.test(folded);
      if (isLabel && !showsADate(dateTokens(line))) {
        const isSeason = second !== undefined && Number(second) % 100 === (Number(first) + 1) % 100;
        const years = isSeason ? [Number(first), Number(first) + 1] : [Number(first)];
        const months = folded.split(" ").flatMap((word) => MONTHS.get(word) ?? []);
        open = [...open.slice(-6), { rank: rank ?? 2, label: { years, months, isHeading: rank !== undefined } }];
      }
      return open.at(-1)?.label;
    });
  }
}
