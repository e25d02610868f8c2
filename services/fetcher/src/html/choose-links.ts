// Addresses cost more tokens than the text around them, so an entry keeps only the one that is most its own.
import { cleanAddress, withoutFragment } from "../addresses.ts";
import type { Block } from "./blocks.ts";
import { hasDate } from "./date-signs.ts";
import { isTimedEntry, type Line, type Link } from "./parts.ts";
import { IMAGE_PATH } from "./pictures.ts";

export interface Place {
  /** The address that the page is reported under. Links on its origin are written as paths. */
  url: URL;
  /** What the page's relative links start from. */
  base: string;
}

export interface ChosenLink {
  start: number;
  end: number;
  address: string;
  /** For a link that covers no text. */
  label: string;
}

/** Links that lead to no event: sharing, maps, exports, categories, accounts, and redirects through advertisers. */
const SIDE_LINK =
  /^(?:mailto|tel|sms|javascript):|^#(?![!/])|\/cdn-cgi\/|sharer|\/share(?![\w-])|\/intent\/|\/pin\/create|[./]maps?[./?]|calendar\/(?:render|event\?)|\.ics\b|[?&](?:outlook-)?ical=|format=ical|\/(?:tags?|category|categorie|author|login|wp-login|cart|feed)(?![\w-])|[?&](?:share|replytocom|add-to-cart)=|=https?(?::|%3A)|\/p?click\b/i;
const ACTION_LABEL =
  /ticket|billet|inscri|regist|r[ée]serv|anmeld|book|sign up|rsvp|more|mehr|détail|detail|info|savoir|suite/i;
/** An artist's profile or a sponsor's home page. */
const PROFILE =
  /^https?:\/\/[^/]+\/?$|(?:instagram|youtube|youtu|spotify|soundcloud|bandcamp|mixcloud|tiktok|twitter)\.\w+(?:\/|$)/i;
const MAX_ADDRESS_LENGTH = 250;
const MAX_LABEL_LENGTH = 80;
const MAX_ROW_LENGTH = 1000;
const MAX_DATED_LINES = 2;

function shortAddress(href: string, { url, base }: Place): string | undefined {
  if (href.length > 2000 || SIDE_LINK.test(href) || IMAGE_PATH.test(href)) return undefined;
  const target = cleanAddress(href, base);
  if (!target) return undefined;
  const isLocal = target.origin === url.origin && !target.pathname.startsWith("//");
  const isHome = isLocal && target.pathname === "/" && !target.search;
  if (!/^#[!/]/.test(target.hash) && (isHome || withoutFragment(target) === withoutFragment(url))) return undefined;
  const address = isLocal ? target.href.slice(url.origin.length) : target.href;
  return address.length <= MAX_ADDRESS_LENGTH ? address : undefined;
}

/** 0 for a link that is not the entry's own. */
function rank(line: Line, label: string, address: string, isNamedAsTitle: boolean): number {
  const isTitle = label === "" ? isNamedAsTitle : line.level > 0;
  const isWhole = label.length > 0.6 * line.size;
  const isAction = ACTION_LABEL.test(label);
  if (PROFILE.test(address) && !isTitle && !isAction && !line.dated) return 0;
  const isOwnPage = address.startsWith("/") && !/\.pdf(?:$|[?#])/i.test(address);
  return 1 + (isTitle ? 8 : 0) + (isOwnPage ? 4 : 0) + (isWhole ? 2 : 0) + (isAction ? 1 : 0);
}

function folderOf(address: string): string {
  const [path = ""] = address.split("?");
  return path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
}

/** An icon's tooltip often repeats the row that it is in. */
function shortLabel(label: string, line: Line): string {
  const [short, shown] = [label.slice(0, MAX_LABEL_LENGTH), line.text.slice(0, MAX_ROW_LENGTH).toLowerCase()];
  const echoes = short.split(/ [-–|+] /).some((part) => part.length > 3 && shown.includes(part.toLowerCase()));
  return echoes ? "link" : short;
}

interface Neighbours {
  /** The block follows a date that governs it. */
  underDate: boolean;
  /** It may be a part of an entry whose date is in another block. */
  isNearDate: boolean;
}

export function chooseLinks(
  { lines, marginal }: Block,
  { underDate, isNearDate }: Neighbours,
  place: Place,
): Map<Line, ChosenLink[]> {
  const chosen = new Map<Line, ChosenLink[]>();
  if (!lines.some((line) => line.links.length > 0)) return chosen;
  const dated = lines.some((line) => line.dated) || lines.some(isTimedEntry);
  const heading = lines.find((line) => line.level > 0);
  if (!dated && ((marginal && !heading) || !(underDate || isNearDate))) return chosen;
  const taken = new Set<string>();
  const choose = (line: Line, { start, end, label = "" }: Omit<Link, "href">, address: string) => {
    if (taken.size === taken.add(address).size) return;
    const links = chosen.get(line) ?? [];
    links.push({ start, end, address, label: start < end ? "" : shortLabel(label, line) });
    chosen.set(line, links);
  };

  const linked = lines.filter((line) => line.worded && line.links.length > 0);
  const timed = linked.filter((line) => line.dated || isTimedEntry(line));
  const titles = linked.filter((line) => line.level > 0 && line.level === heading?.level);
  // Each of these is an entry of its own, in a block that holds several.
  const entries = new Set([...(timed.length > MAX_DATED_LINES ? timed : []), ...(titles.length > 1 ? titles : [])]);
  const candidates: { line: Line; link: Link; address: string; rank: number }[] = [];
  for (const line of lines) {
    for (const link of line.links) {
      const label = line.text.slice(link.start, link.end);
      const isWanted = dated || underDate || line.level > 0 || ACTION_LABEL.test(label);
      // A number alone leads to a day of a calendar or a page of the list, and a time alone to a till.
      const address =
        isWanted && !/^\d{1,2}(?::\d\d ?(?:[ap]m)?)?$/i.test(label) ? shortAddress(link.href, place) : undefined;
      if (!address) continue;
      const isOneOfMany = link.inGrid || entries.has(line) || (line.links.length > 2 && hasDate(label));
      if (isOneOfMany && label !== "") choose(line, link, address);
      const score = rank(line, label, address, heading !== undefined && link.label === heading.text);
      if (score > 0) candidates.push({ line, link, address, rank: score });
    }
  }
  const [best, ...others] = candidates.sort((a, b) => b.rank - a.rank);
  if (!best) return chosen;
  // A link on a picture or over a whole card goes on the title, if there is one.
  const free = best.link.start === best.link.end ? lines.filter((line) => line.worded && !chosen.has(line)) : [];
  const title =
    free.find((line) => line.level > 0) ??
    (best.link.label ? undefined : free.find((line) => !line.dated && line.size < MAX_LABEL_LENGTH));
  if (title) choose(title, { start: 0, end: title.size }, best.address);
  else if (dated || best.link.start < best.link.end || underDate) choose(best.line, best.link, best.address);
  // Like links on other lines are those of other entries, as when a day lists several.
  for (const { line, link, address, rank } of others) {
    const isAlike = rank === best.rank && line !== best.line && folderOf(address) === folderOf(best.address);
    if (isAlike && link.start < link.end && !chosen.has(line)) choose(line, link, address);
  }
  for (const links of chosen.values()) links.sort((a, b) => a.start - b.start);
  return chosen;
}
