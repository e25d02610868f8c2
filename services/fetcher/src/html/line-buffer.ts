import { hasDate } from "./date-signs.ts";
import { withoutCopyrightYear } from "./furniture.ts";
import { type Line, type Link, lineOf, type Picture } from "./parts.ts";

/** Controls, soft hyphens, zero-width marks and the private characters of icon fonts. */
const INVISIBLE = /[^\P{Cc}\s]|[\u00ad\u200b\u200e\u200f\u2060\ue000-\uf8ff]/gu;
const UNTIDY = /[^ -~¡-¬®-ɏ‐-‧€]| {2}/;
const UNEVEN_SPACE = /\s{2,}|[^\S ]/g;
const DAY_BY_WORD = /^(?:.? )?\d{1,2}\|\p{L}{3,4}\.?$|^\p{L}{3}\|\d{1,2}$/u;
const MAX_DATE_PIECE = 16;

export function tidy(text: string): string {
  return UNTIDY.test(text) ? text.replace(INVISIBLE, "").replace(UNEVEN_SPACE, " ") : text;
}

function isDayByMonth(before: string, after: string): boolean {
  return DAY_BY_WORD.test(`${before}|${after.slice(0, 8)}`) && hasDate(before + after);
}

/** The line that is being written. */
export class LineBuffer {
  private text = "";
  /** The end of `text`, kept apart since slicing a growing string copies all of it. */
  private tail = "";
  private spaceDue = false;
  private gapDue = false;
  private links: Link[] = [];
  private pictures: Picture[] = [];
  private previous = "";
  /** Changes whenever a line ends. */
  serial = 0;
  day?: string;

  get length(): number {
    return this.text.length;
  }

  /** Marks where a style sheet probably leaves room. A day beside its month reads well without. */
  gap(): void {
    this.gapDue = true;
  }

  write(raw: string, struck = false): void {
    const core = raw.trim();
    if (core === "") {
      this.spaceDue ||= raw !== "";
      return;
    }
    // Most texts are untidy only in the indentation around them.
    const spaced = tidy(core);
    const words = withoutCopyrightYear(spaced.trim());
    if (words === "") return;
    const followsSpace = this.spaceDue || raw[0] !== core[0] || spaced[0] === " ";
    const isApart = followsSpace || (this.gapDue && !isDayByMonth(this.tail, words));
    if (this.text !== "" && isApart) this.text += " ";
    this.gapDue = false;
    this.text += struck ? `~~${words}~~` : words;
    this.spaceDue = raw.at(-1) !== core.at(-1) || spaced.at(-1) === " ";
    this.tail = words.slice(-3);
  }

  /** Makes a link of what was written since `start`. */
  link(href: string, start: number, label?: string): void {
    this.links.push({ href, start, end: this.text.length, label });
  }

  picture(picture: Picture): void {
    this.pictures.push(picture);
  }

  end(): Line | undefined {
    const { text, links, pictures, day } = this;
    this.day = undefined;
    if (text === "" && links.length === 0 && pictures.length === 0) return undefined;
    for (const link of links) if (link.start < link.end && text[link.start] === " ") link.start++;
    const line = lineOf(text, links, pictures);
    line.day = day;
    if (text !== "") {
      // Cards often stack the day over the month.
      const piece = text.length <= MAX_DATE_PIECE && !line.dated ? text : "";
      if (piece && this.previous) line.dated = hasDate(`${this.previous} ${piece}`);
      this.previous = piece;
    }
    this.text = "";
    this.links = [];
    this.pictures = [];
    this.serial++;
    return line;
  }
}
