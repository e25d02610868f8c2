import { cleanAddress, withoutFragment } from "../addresses.ts";
import type { Block } from "./blocks.ts";
import { hasDate } from "./date-signs.ts";
import type { Line, Link } from "./parts.ts";
import { IMAGE_PATH } from "./pictures.ts";

export interface Place {
  /** The address that the page is reported under. Links on its origin are written as paths. */
  url: URL;
  /** What the page's relative links start from. */
  base: string;
}

/** Links that lead to no event: sharing, maps, exports, categories, accounts. */
const SIDE_LINK =
  /^(?:mailto|tel|sms|javascript):|\/cdn-cgi\/|sharer|\/share\b|\/intent\/|\/pin\/create|[./]maps?[./?]|calendar\/(?:render|event\?)|\.ics\b|[?&](?:outlook-)?ical=|format=ical|\/(?:tags?|category|categorie|author|login|wp-login|cart|feed)\b|[?&](?:share|replytocom|add-to-cart)=/i;
const ACTION_LABEL =
  /ticket|billet|inscri|regist|r[ée]serv|anmeld|book|sign up|rsvp|more|mehr|détail|detail|info|savoir|suite/i;
const MAX_ADDRESS_LENGTH = 300;
const MAX_LABEL_LENGTH = 80;

const labelOf = (line: Line, link: Link) => line.text.slice(link.start, link.end);

function rank(line: Line, link: Link, isLocal: boolean): number {
  const label = labelOf(line, link);
  const isWhole = label !== "" && label.length > 0.6 * line.size;
  return (line.level > 0 && label ? 8 : 0) + (isLocal ? 4 : 0) + (isWhole ? 2 : 0) + (ACTION_LABEL.test(label) ? 1 : 0);
}

/** Addresses cost more tokens than the text around them, so an entry keeps only the one that is most its own. */
function chooseLinks(block: Block, afterDate: boolean, place: Place): Map<Link, string> {
  const chosen = new Map<Link, string>();
  const dated = block.lines.some((line) => line.dated);
  if (block.marginal && !dated) return chosen;
  const holdsSeveral = block.lines.filter((line) => line.dated && line.worded && line.links.length > 0).length > 2;
  const seen = new Map<string, string | undefined>();
  const taken = new Set<string>();
  let best: { link: Link; address: string; rank: number } | undefined;
  for (const line of block.lines) {
    for (const link of line.links) {
      const label = labelOf(line, link);
      const isDocument = /\.pdf(?:$|[?#])/i.test(link.href);
      if (!(dated || afterDate || line.level > 0 || ACTION_LABEL.test(label))) continue;
      if (!seen.has(link.href)) seen.set(link.href, shortAddress(link.href, place));
      const address = seen.get(link.href);
      if (!address || taken.has(address)) continue;
      if (!isDocument && (link.inGrid || (holdsSeveral && line.dated) || (line.links.length > 2 && hasDate(label)))) {
        chosen.set(link, address);
        taken.add(address);
      }
      const score = rank(line, link, address.startsWith("/") && !isDocument);
      if (!best || score > best.rank) best = { link, address, rank: score };
    }
  }
  if (best && !taken.has(best.address)) chosen.set(best.link, best.address);
  return chosen;
}

function shortAddress(href: string, { url, base }: Place): string | undefined {
  if (href.length > 2000 || /^#(?![!/])/.test(href) || SIDE_LINK.test(href) || IMAGE_PATH.test(href)) return undefined;
  const target = cleanAddress(href, base);
  if (!target) return undefined;
  const isLocal = target.origin === url.origin && !target.pathname.startsWith("//");
  const isHome = isLocal && target.pathname === "/" && !target.search;
  if (!/^#[!/]/.test(target.hash) && (isHome || withoutFragment(target) === withoutFragment(url))) return undefined;
  const address = isLocal ? target.href.slice(url.origin.length) : target.href;
  return address.length <= MAX_ADDRESS_LENGTH ? address : undefined;
}

function writeLine(line: Line, links: Map<Link, string>): string {
  let text = "";
  let written = 0;
  for (const link of line.links) {
    const address = links.get(link);
    if (!address || link.start < written) continue;
    const label = labelOf(line, link) || (link.label ?? "").slice(0, MAX_LABEL_LENGTH);
    text += `${line.text.slice(written, link.start)}[${label}](${address})`;
    written = link.end;
  }
  text = (text + line.text.slice(written)).replaceAll("~~~~", "").trim();
  if (line.level > 0) return `${"#".repeat(line.level)} ${text}`;
  return /^#+ /.test(text) ? `\\${text}` : text;
}

export function writeText(blocks: Block[], place: Place): string {
  const written: string[] = [];
  // A day that is printed once, above its entries.
  let underDate = false;
  for (const block of blocks) {
    const links = chooseLinks(block, underDate, place);
    const lines = block.lines.map((line) => writeLine(line, links));
    const text = lines.filter((line, index) => line !== "" && line !== lines[index - 1]).join("\n");
    if (text !== "") written.push(text);
    const [first] = block.lines;
    if (block.lines.some((line) => line.dated)) underDate = block.lines.every((line) => !line.worded || line.level > 0);
    else if (first && first.level > 0 && first.links.length === 0) underDate = false;
  }
  return written.join("\n\n");
}
