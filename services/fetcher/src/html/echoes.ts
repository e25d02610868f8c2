import { hasTime, hasWords } from "./date-signs.ts";
import type { Line } from "./parts.ts";

const MAX_ENTRY_LINES = 30;
const MAX_SEARCHED_LENGTH = 2000;
/** A shorter line may be a name or a price, which means something by its place. */
const MIN_EXCERPT_LENGTH = 60;

/**
 * A card often says a thing twice: its hours alone and again beside its date, or an excerpt and then the whole.
 * Only lines of the same card are compared, so that an entry's text never depends on its neighbours.
 */
export function withoutEchoes(lines: Line[]): Line[] {
  if (lines.length < 2 || lines.length > MAX_ENTRY_LINES) return lines;
  const titles = new Set(lines.flatMap(({ level, text }) => (level > 0 ? text : [])));
  return lines.filter(({ text, size, level, links }) => {
    if (level > 0 || links.length > 0) return true;
    const isLonger = (other: Line) => other.size > size && other.size <= MAX_SEARCHED_LENGTH;
    if (size >= MIN_EXCERPT_LENGTH) return !lines.some((other) => isLonger(other) && other.text.startsWith(text));
    if (titles.size !== 1 || !hasTime(text) || hasWords(text)) return true;
    return !lines.some((other) => other.dated && isLonger(other) && other.text.endsWith(` ${text}`));
  });
}
