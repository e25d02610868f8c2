import { counted } from "@vigie/contracts";
import { jsonrepair } from "jsonrepair";
import type { MarkupContext } from "./context.ts";

/** Repair is slower than parsing, and a block this long was not written by hand. */
const MAX_REPAIR_LENGTH = 200_000;
const DATED = /startDate|eventSchedule/i;

/** The items of a page's JSON-LD blocks, when one of them may hold an event. */
export function jsonLdItems(blocks: string[], { notes, unreadable }: MarkupContext): unknown[] {
  if (!blocks.some((block) => DATED.test(block))) return [];
  const items = blocks.map(parseBlock);
  const lost = blocks.filter((block, index) => items[index] === undefined && DATED.test(block)).length;
  if (lost === 0) return items;
  unreadable.push({});
  notes.push(`left out ${counted(lost, "JSON-LD block")} with events, for not being valid JSON`);
  return items;
}

function parseBlock(block: string): unknown {
  const json = block.replace(/<!--|-->|<!\[CDATA\[|\]\]>/g, "");
  try {
    return JSON.parse(json);
  } catch {
    return json.length > MAX_REPAIR_LENGTH ? undefined : parseRepaired(json);
  }
}

function parseRepaired(json: string): unknown {
  try {
    return JSON.parse(jsonrepair(json));
  } catch {
    return undefined;
  }
}
