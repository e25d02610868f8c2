import { addTo } from "@vigie/contracts";

export interface VisibleText {
  /** Whether these words follow each other in the text, whatever their case, accents and punctuation. */
  has(phrase: string): boolean;
  /** Whether a time of day stands close to them. */
  hasTimeNear(phrase: string): boolean;
  hasTime: boolean;
}

const WORD = /[\p{L}\p{N}]+/gu;
const TIME_OF_DAY = /\b\d\d?(?::\d\d|\.\d\d ?(?:uhr|h\b|[ap]m)| ?h(?:\d\d|\b)| ?uhr| ?[ap]\.?m\b)/;
const NEAR_CHARS = 400;
const MAX_PLACES = 200;

function folded(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** Indexes the words, so that a page of a thousand events is not searched a thousand times. */
export function indexVisibleText(visible: string): VisibleText {
  const text = folded(visible);
  const words = [...text.matchAll(WORD)];
  const places = new Map<string, number[]>();
  for (const [place, [word]] of words.entries()) addTo(places, word, place);
  const find = (phrase: string): number[] => {
    const wanted = folded(phrase).match(WORD) ?? [];
    const lists = wanted.map((word) => places.get(word) ?? []);
    const rarest = lists.reduce((best, list, index) => (list.length < (lists[best]?.length ?? 0) ? index : best), 0);
    return (lists[rarest] ?? [])
      .slice(0, MAX_PLACES)
      .filter((place) => wanted.every((word, index) => words[place - rarest + index]?.[0] === word))
      .map((place) => words[place]?.index ?? 0);
  };
  return {
    hasTime: TIME_OF_DAY.test(text),
    has: (phrase) => find(phrase).length > 0,
    hasTimeNear: (phrase) =>
      find(phrase).some((offset) =>
        TIME_OF_DAY.test(text.slice(Math.max(0, offset - NEAR_CHARS), offset + NEAR_CHARS)),
      ),
  };
}
