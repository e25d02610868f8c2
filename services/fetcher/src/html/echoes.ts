import { hasTime, hasWords } from "./date-signs.ts";
import type { Line } from "./parts.ts";

const MAX_ENTRY_LINES = 30;
/** A shorter line may be a name or a price, which means something by its place. */
const MIN_EXCERPT_LENGTH = 60;

/**
 * A card often says a thing twice: its hours alone and again beside its date, or an excerpt and then the whole.
 * Only lines of the same card are compared, so that an entry's text never depends on its neighbours.
 */
export function withoutEchoes(lines: Line[]): Line[] {
  if (lines.length < 2 || lines.length > MAX_ENTRY_LINES) return lines;
  const title = lines.find(({ level }) => level > 0);
  const hasOneTitle = title && lines.every(({ level, text }) => level === 0 || text === title.text);
  return lines.filter(({ text, size, level, links }, index) => {
    if (level > 0 || links.length > 0) return true;
    if (size >= MIN_EXCERPT_LENGTH) return !lines[index + 1]?.text.startsWith(`${text} `);
    const endsDate =
      hasOneTitle &&
      lines.some((other) => other.dated && other.text.endsWith(text) && other.text[other.size - size - 1] === " ");
    return !endsDate || !hasTime(text) || hasWords(text);
  });
}
