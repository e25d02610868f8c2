import type { StructuredTextItem } from "unpdf";

/** How far a shadow lies from its letter, as a share of the font's size. */
const SHADOW_OFFSET = 0.1;

/** One page's text. Word processors draw shadowed or outlined letters twice, and break words at the end of a line. */
export function pageText(items: StructuredTextItem[]): string {
  const isEcho = ({ str, x, y, fontSize }: StructuredTextItem, before: StructuredTextItem | undefined) =>
    str === before?.str && Math.hypot(x - before.x, y - before.y) < SHADOW_OFFSET * fontSize;
  const pieces = items.map(
    (item, index) => (isEcho(item, items[index - 1]) ? "" : item.str) + (item.hasEOL ? "\n" : ""),
  );
  return pieces.join("").replace(/(?<=\p{Ll})-\n(?=\p{Ll})/gu, "");
}
