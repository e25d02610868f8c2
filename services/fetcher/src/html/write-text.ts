import type { Block } from "./blocks.ts";
import { type ChosenLink, chooseLinks, type Place } from "./choose-links.ts";
import { withoutEchoes } from "./echoes.ts";
import { isTimedEntry, type Line } from "./parts.ts";

/** Buttons that say nothing once their link is gone. "Sold out" and "Cancelled" are not among them. */
const BUTTON =
  /^\W*(?:(?:(?:(?:buy|get|find) )?tickets?(?: kaufen)?|(?:event |view )?d[eé]tails?|(?:more )?infos?|(?:read|learn|show) more|more|mehr(?: infos?| anzeigen| erfahren| lesen)?|weiterlesen|en savoir plus|lire la suite|voir plus|share|teilen|partager|previous|next|close|menu|search|skip to (?:main )?content|facebook|instagram|twitter|youtube|spotify|google calendar|ics|ical|kalender-eintrag|add to calendar|subscribe(?: now)?|für mehr infos|hier klicken|click here|cliquez ici|image)\W*){1,3}$/i;
/** What a calendar's grid tells screen readers of each day. */
const DAY_COUNT = /^\d{1,2} (?:events?|[ée]v[éè]nements?|veranstaltung(?:en)?), (?=\d{1,2}\b)/i;
const EMPTY_DAY = /^(?:0 \S+, \d{1,2}(?: \([\d-]{10}\))?|there are no events on this day\.)$/i;
/** The second space of an empty cell, and the seam between two struck pieces. */
const SLACK = / (?= \|)|~~~~/g;
const PUNCTUATION = /^[ |"·•>«»‹›×]*$/;
/** Among this many dated entries, a block with no date near it is a teaser, whose link is not needed. */
const MIN_LISTING_ENTRIES = 5;
const MAX_BUTTON_LENGTH = 25;
/** A shorter line, such as a time or a price, may be repeated for good reason. */
const MIN_ECHO_LENGTH = 80;

/** A post's title is often a link in its header. */
const isBareLink = (line: Line) =>
  !line.dated && line.level === 0 && line.linkedSize >= line.size && !isTimedEntry(line);

function withLinks(line: Line, links: ChosenLink[], url: URL): string {
  let text = "";
  let written = 0;
  for (const { start, end, address, label } of links) {
    const shown = line.text.slice(start, end);
    const isSpeltOut = /^https?:\/\/\S+$/.test(shown) && URL.parse(shown)?.href === URL.parse(address, url.href)?.href;
    if (start < written || isSpeltOut) continue;
    text += `${line.text.slice(written, start)}[${shown || label}](${address})`;
    written = end;
  }
  return text + line.text.slice(written);
}

/** Cards repeat their title or description for each size of screen, and use headings for their details too. */
function writeBlock(lines: Line[], links: Map<Line, ChosenLink[]>, url: URL): string {
  const topLevel = lines.reduce((top, { level }) => (level > 0 && level < top ? level : top), 6);
  const distinct = (kind: (line: Line) => boolean) => new Set(lines.filter(kind).map(({ text }) => text)).size;
  // Among several titles and dates, a title that comes back is another event.
  const isOneEntry = lines.length < 4 || distinct(({ level }) => level > 0) < 2 || distinct(({ dated }) => dated) < 2;
  const seen = new Set<string>();
  const written: string[] = [];
  let previous = "";
  for (const line of lines) {
    const own = links.get(line);
    if (!own && (PUNCTUATION.test(line.text) || line.text === previous || seen.has(line.text))) continue;
    if (!own && line.level === 0 && line.size <= MAX_BUTTON_LENGTH && BUTTON.test(line.text)) continue;
    if (!own && EMPTY_DAY.test(line.text)) continue;
    if (isOneEntry && (line.size >= MIN_ECHO_LENGTH || (line.level > 0 && line.worded))) seen.add(line.text);
    previous = line.text;
    const text = (own ? withLinks(line, own, url) : line.text).replace(SLACK, "").replace(DAY_COUNT, "").trim();
    written.push(line.level === topLevel ? `${"#".repeat(topLevel)} ${text}` : text.replace(/^#+ /, "\\$&"));
  }
  return written.join("\n");
}

export function writeText(blocks: Block[], place: Place): string {
  const dated = blocks.map(({ lines }) => lines.some((line) => line.dated));
  const isListing = dated.filter(Boolean).length >= MIN_LISTING_ENTRIES;
  const written: string[] = [];
  // A day that is printed once, above its entries.
  let underDate = false;
  for (const [index, block] of blocks.entries()) {
    const isSignpost = block.marginal && block.lines.every(isBareLink);
    const isNearDate = !isListing || [index - 1, index + 1].some((near) => dated[near]);
    const lines = withoutEchoes(block.lines);
    const day = dated[index] || underDate ? undefined : lines.find((line) => line.day)?.day;
    const text = isSignpost ? "" : writeBlock(lines, chooseLinks(block, { underDate, isNearDate }, place), place.url);
    if (text !== "") written.push(day ? `${text}\n(${day})` : text);
    const [first] = block.lines;
    if (dated[index]) underDate = block.lines.every((line) => !line.worded || line.level > 0);
    else if (first && first.level > 0 && first.links.length === 0) underDate = false;
  }
  return written.join("\n\n");
}
