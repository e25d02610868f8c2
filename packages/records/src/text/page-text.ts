import { dateTokens, type Mention, mentionOf } from "../dates/mentions.ts";
import { MONTHS } from "../dates/vocabulary.ts";
import { labelFor, readYearLabels, type YearLabel } from "../dates/year-labels.ts";
import { significantWords } from "../identity/words.ts";
import { evidenceFragments, foldText } from "./fold.ts";
import { distance, nearest, PhraseIndex, type Span } from "./phrase-index.ts";

/** Where an entry is in a page. */
export interface Spot {
  /** The lines of its evidence and, when it is near, of its title. */
  lines: number[];
  /** The line of the evidence that is nearest to the title. */
  line: number;
  /** Lines between the title and the date; absent when the title is not in the text. */
  gap?: number;
}

const MAX_OCCURRENCES = 200;
const NEAR_LINES = 8;
const BESIDE_LINES = 3;
const EXCERPT_LENGTH = 360;

/** Occurrences of a quote's fragment, each with the nearest occurrence of the title. */
function pairingsOf(spans: Span[], titles: Span[]) {
  const pairs =
    spans.length <= titles.length
      ? spans.slice(0, MAX_OCCURRENCES).map((span) => [span, nearest(titles, span[0])])
      : titles.slice(0, MAX_OCCURRENCES).map((title) => [nearest(spans, title[0]), title]);
  return pairs.flatMap(([span, title]) =>
    span && title ? { line: span[0], title: title[0], gap: distance(span, title[0]) } : [],
  );
}

/** A page's text, prepared for finding quotes in it. */
export class PageText {
  readonly lines: string[];
  readonly folded: string[];
  readonly #index: PhraseIndex;
  readonly #mentions = new Map<string, Mention | undefined>();
  readonly #wordsOfLine = new Map<number, string[]>();
  #tokens?: string[];
  #months?: Set<number | undefined>;
  #labels?: YearLabel[][];

  constructor(readonly text: string) {
    const lines = text.split("\n").map((line) => ({ line, folded: foldText(line) }));
    const kept = lines.filter(({ folded }) => folded !== "");
    this.lines = kept.map(({ line }) => line);
    this.folded = kept.map(({ folded }) => folded);
    this.#index = new PhraseIndex(this.folded);
  }

  /** How the page, anywhere, mentions a day. */
  mentionOf(day: string): Mention | undefined {
    this.#tokens ??= dateTokens(this.text);
    if (!this.#mentions.has(day)) this.#mentions.set(day, mentionOf(this.#tokens, day));
    return this.#mentions.get(day);
  }

  namesMonth(month: number): boolean {
    this.#months ??= new Set(dateTokens(this.text).map((token) => MONTHS.get(token)));
    return this.#months.has(month);
  }

  /** For a title that the model reworded: the lines beside the quote that have the most of its words, half at least. */
  #resembling(spans: Span[], title: string): Span[] {
    const wanted = significantWords(title);
    const shared = new Map<number, number>();
    for (const [first, last] of spans.slice(0, MAX_OCCURRENCES)) {
      for (let line = first - BESIDE_LINES; line <= last + BESIDE_LINES; line++) {
        const words = this.#wordsOfLine.get(line) ?? significantWords(this.folded[line] ?? "");
        this.#wordsOfLine.set(line, words);
        shared.set(line, wanted.filter((word) => words.includes(word)).length);
      }
    }
    const most = Math.max(1, wanted.length / 2, ...shared.values());
    return [...shared].flatMap(([line, count]): Span[] => (count === most ? [[line, line]] : []));
  }

  /** Finds a quote; where it occurs several times, beside the title. */
  locate(evidence: string, title: string): Spot | undefined {
    const fragments = evidenceFragments(evidence).map((fragment) => this.#index.find(fragment));
    const [rarest] = fragments.toSorted((a, b) => a.length - b.length);
    if (!rarest?.[0]) return undefined;
    const printed = this.#index.find(foldText(title));
    let best = { line: rarest[0][0], title: -1, gap: Infinity };
    // A month in a heading is rare too, but the fragment that is nearest to the title is the entry's own.
    for (const spans of fragments.filter((spans) => spans.length === rarest.length)) {
      const titles = printed.length > 0 ? printed : this.#resembling(spans, title);
      for (const pairing of pairingsOf(spans, titles)) if (pairing.gap < best.gap) best = pairing;
    }
    const spans = fragments.map((all) => nearest(all, best.line) as Span);
    const lines = spans.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, at) => first + at));
    if (best.gap <= NEAR_LINES) lines.push(best.title);
    const gap = printed.length > 0 ? Math.max(...spans.map((span) => distance(span, best.title))) : undefined;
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

  /** What the lines above say of the year of a date, which the model put in `year`. */
  yearLabelAt(line: number, year: number): YearLabel | undefined {
    this.#labels ??= readYearLabels(this.lines, this.folded);
    return labelFor(this.#labels[line] ?? [], year);
  }
}
