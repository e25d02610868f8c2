// Addresses cost more tokens than the text around them, so an entry keeps only the one that is most its own.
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

export interface ChosenLink {
  start: number;
  end: number;
  address: string;
  /** For a link that covers no text. */
  label: string;
}

/** Links that lead to no event: sharing, maps, exports, categories, accounts, and redirects through advertisers. */
const SIDE_LINK =
  /^(?:mailto|tel|sms|javascript):|^#(?![!/])|\/cdn-cgi\/|sharer|\/share\b|\/intent\/|\/pin\/create|[./]maps?[./?]|calendar\/(?:render|event\?)|\.ics\b|[?&](?:outlook-)?ical=|format=ical|\/(?:tags?|category|categorie|author|login|wp-login|cart|feed)\b|[?&](?:share|replytocom|add-to-cart)=|=https?(?::|%3A)|\/p?click\b/i;
const ACTION_LABEL =
  /ticket|billet|inscri|regist|r[ée]serv|anmeld|book|sign up|rsvp|more|mehr|détail|detail|info|savoir|suite/i;
/** An artist's profile or a sponsor's home page. */
const PROFILE =
  /^https?:\/\/[^/]+\/?$|(?:instagram|youtube|youtu|spotify|soundcloud|bandcamp|mixcloud|tiktok|twitter)\.\w+(?:\/|$)/i;
const MAX_ADDRESS_LENGTH = 250;
const MAX_LABEL_LENGTH = 80;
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
function rank(line: Line, label: string, address: string): number {
  const isTitle = line.level > 0 && label !== "";
  const isWhole = label.length > 0.6 * line.size;
  const isAction = ACTION_LABEL.test(label);
  if (PROFILE.test(address) && !isTitle && !isAction && !line.dated) return 0;
  const isOwnPage = address.startsWith("/") && !/\.pdf(?:$|[?#])/i.test(address);
  return 1 + (isTitle ? 8 : 0) + (isOwnPage ? 4 : 0) + (isWhole ? 2 : 0) + (isAction ? 1 : 0);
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
  const dated = lines.some((line) => line.dated);
  if (!dated && (marginal || !(underDate || isNearDate))) return chosen;
  const taken = new Set<string>();
  const choose = (line: Line, { start, end, label = "" }: Omit<Link, "href">, address: string) => {
    if (taken.size === taken.add(address).size) return;
    const links = chosen.get(line) ?? [];
    links.push({ start, end, address, label: label.slice(0, MAX_LABEL_LENGTH) });
    chosen.set(line, links);
  };

  const holdsSeveral =
    lines.filter((line) => line.dated && line.worded && line.links.length > 0).length > MAX_DATED_LINES;
  let best: { line: Line; link: Link; address: string; rank: number } | undefined;
  for (const line of lines) {
    for (const link of line.links) {
      const label = line.text.slice(link.start, link.end);
      const isWanted = dated || underDate || line.level > 0 || ACTION_LABEL.test(label);
      // A number alone leads to a day of a calendar or a page of the list, and a time alone to a till.
      const address =
        isWanted && !/^\d{1,2}(?::\d\d ?(?:[ap]m)?)?$/i.test(label) ? shortAddress(link.href, place) : undefined;
      if (!address) continue;
      const isOneOfMany = link.inGrid || (holdsSeveral && line.dated) || (line.links.length > 2 && hasDate(label));
      if (isOneOfMany && label !== "") choose(line, link, address);
      const score = rank(line, label, address);
      if (score > (best?.rank ?? 0)) best = { line, link, address, rank: score };
    }
  }
  if (!best) return chosen;
  // A link on a picture or over a whole card goes on the title, if there is one.
  const free = best.link.start === best.link.end ? lines.filter((line) => line.worded && !chosen.has(line)) : [];
  const title =
    free.find((line) => line.level > 0) ??
    (best.link.label ? undefined : free.find((line) => !line.dated && line.size < MAX_LABEL_LENGTH));
  if (title) choose(title, { start: 0, end: title.size }, best.address);
  else if (dated || best.link.start < best.link.end || underDate) choose(best.line, best.link, best.address);
  chosen.get(best.line)?.sort((a, b) => a.start - b.start);
  return chosen;
}
