import { cleanAddress, isSameSite, withoutFragment } from "./addresses.ts";

/** `*` stands for any run of characters. Matching is one pass, whatever the pattern. */
function matches(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** People write accents and spaces as they read them, not as they are sent. */
const comparable = (text: string) =>
  text.replace(/[^!-~]+/gu, (run) => encodeURI(Buffer.from(run).toString())).toLowerCase();

/** Another form of a page that is read anyway. */
const SIDE_VIEW = /[?&](?:share|replytocom|(?:outlook-)?ical|format=ical|add-to-cart)\b|\/(?:feed|ical)\/?$|\.ics$/i;

/** A pattern with no host stays on the site. One with no `?` is tried without the query too. */
function followsLink(patterns: readonly string[], link: URL, page: URL): boolean {
  return patterns.some((written) => {
    const pattern = comparable(written);
    const hasHost = /^https?:\/\//.test(pattern);
    if (!hasHost && !isSameSite(link, page)) return false;
    const path = ((hasHost ? link.origin : "") + link.pathname).toLowerCase();
    const whole = path + link.search.toLowerCase();
    if (SIDE_VIEW.test(whole) && !/ical|ics|feed/.test(pattern)) return false;
    return matches(pattern, whole) || (!pattern.includes("?") && matches(pattern, path));
  });
}

/** The links to read next, each once, in the order of the page. */
export function linksToFollow(
  hrefs: readonly string[],
  base: string,
  patterns: readonly string[],
  page: URL,
): string[] {
  const addresses = [...new Set(hrefs)].flatMap((href) => {
    const link = cleanAddress(href, base);
    return link && followsLink(patterns, link, page) ? withoutFragment(link) : [];
  });
  return [...new Set(addresses)];
}
