import { counted } from "@vigie/contracts";
import { cleanAddress, withoutFragment } from "./addresses.ts";
import type { PageResult } from "./read-page.ts";

/** Pages of one source that are under way at once. */
const WINDOW = 8;
const MAX_SITEMAPS = 50;

/**
 * Reads a source's address and those that it leads to, breadth first. Results are taken in the order of the links
 * and not of their arrival, so that the cap keeps the same pages from one day to the next.
 */
export async function* crawl(
  entry: string,
  maxPages: number,
  read: (url: string, isEntry: boolean) => Promise<PageResult>,
): AsyncGenerator<PageResult> {
  const start = cleanAddress(entry, entry);
  const known = new Set([entry, start ? withoutFragment(start) : entry]);
  const reached = new Set<string>();
  const waiting: string[] = [];
  const underWay = [Promise.allSettled([read(entry, true)])];
  const room = { pages: maxPages, sitemaps: MAX_SITEMAPS };
  const left = { pages: 0, sitemaps: 0 };
  // Held back until the end, to carry what only then is known.
  let first: PageResult | undefined;

  for (let next = underWay.shift(); next; next = underWay.shift()) {
    const [settled] = await next;
    if (settled.status === "rejected") throw settled.reason;
    const { leads, reached: address } = settled.value;
    const isRepeat = address !== undefined && reached.has(address);
    if (address !== undefined) for (const set of [known, reached]) set.add(address);
    const kind = leads?.format === "sitemap-index" ? "sitemaps" : "pages";
    for (const url of leads?.next ?? []) {
      if (known.size === known.add(url).size) continue;
      if (room[kind]-- > 0) waiting.push(url);
      else left[kind]++;
    }
    for (const url of waiting.splice(0, WINDOW - underWay.length))
      underWay.push(Promise.allSettled([read(url, false)]));
    if (isRepeat || leads?.format.startsWith("sitemap")) continue;
    if (first) yield settled.value;
    else first = settled.value;
  }

  const reason = "the sitemap lists no page to read; check the follow patterns";
  first ??= { item: { kind: "unreachable", url: entry, reason, notes: [] } };
  if (left.pages > 0) {
    first.item.notes.push(
      `${counted(left.pages, "more page")} not read, being over the cap of ${maxPages}; raise maxPages, or narrow follow`,
    );
  }
  if (left.sitemaps > 0) {
    first.item.notes.push(
      `${counted(left.sitemaps, "more sitemap")} not read, being over the cap of ${MAX_SITEMAPS}; name the one that lists events`,
    );
  }
  yield first;
}
