import { PhraseIndex } from "@vigie/records";

export interface VisibleText {
  /** Whether these words follow each other in the text, whatever their case, accents and punctuation. */
  has(phrase: string): boolean;
  /** Whether a time of day stands close to them. */
  hasTimeNear(phrase: string): boolean;
  hasTime: boolean;
}

const WORD = /([\p{L}\p{N}]+)/gu;
const TIME_OF_DAY = /\b\d\d?(?::\d\d|\.\d\d ?(?:uhr|h\b|[ap]m)| ?h(?:\d\d|\b)| ?uhr| ?[ap]\.?m\b)/;
const NEAR_CHARS = 400;
const MAX_PLACES = 200;

function folded(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** Indexes the words, so that a page of a thousand events is not searched a thousand times. */
export function indexVisibleText(visible: string): VisibleText {
  const text = folded(visible);
  // What lies between the words is kept by the split, in the even places.
  const pieces = text.split(WORD);
  const [words, offsets]: [string[], number[]] = [[], []];
  let offset = 0;
  pieces.forEach((piece, place) => {
    if (place % 2 === 1) {
      words.push(piece);
      offsets.push(offset);
    }
    offset += piece.length;
  });
  // Each word as a line of its own, so that a match tells which word it starts at.
  const index = new PhraseIndex(words);
  const find = (phrase: string): number[] =>
    index
      .find(folded(phrase).match(WORD)?.join(" ") ?? "")
      .slice(0, MAX_PLACES)
      .map(([first]) => offsets[first] ?? 0);
  return {
    hasTime: TIME_OF_DAY.test(text),
    has: (phrase) => find(phrase).length > 0,
    hasTimeNear: (phrase) =>
      find(phrase).some((offset) =>
        TIME_OF_DAY.test(text.slice(Math.max(0, offset - NEAR_CHARS), offset + NEAR_CHARS)),
      ),
  };
}
