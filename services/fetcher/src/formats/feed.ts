import { type Element, isTag } from "domhandler";
import { DomUtils } from "htmlparser2";
import { cleanAddress, withoutFragment } from "../addresses.ts";
import { linksToFollow } from "../follow.ts";
import { type Block, blocksOf } from "../html/blocks.ts";
import { tidy } from "../html/line-buffer.ts";
import { parseMarkup } from "../html/parse.ts";
import { type Line, lineOf } from "../html/parts.ts";
import { pictureAt } from "../html/pictures.ts";
import { posterCandidates } from "../html/posters.ts";
import { walk } from "../html/walk.ts";
import { writeText } from "../html/write-text.ts";
import { type Reading, type ReadSettings, readingOf } from "../reading.ts";
import { Unreachable } from "../unreachable.ts";

/** What event plug-ins add to an entry, each under a namespace of its own. */
const EVENT_FIELD = /start|end|^(?:event)?_?date$|when|location|where|venue|address|price|cost|organi[sz]er|status/i;

const localName = (element: Element) => element.name.slice(element.name.indexOf(":") + 1);
const textOf = (element: Element | undefined) => (element ? tidy(DomUtils.textContent(element)).trim() : "");

function child(parent: Element, ...names: string[]): Element | undefined {
  const elements = parent.children.filter(isTag);
  return names
    .map((name) => elements.find((element) => element.name === name && element.children.length > 0))
    .find(Boolean);
}

function elementsNamed(xml: string, ...names: string[]): Element[] {
  // A list that was cut short would pass for one whose last entries were removed.
  if (!/<\/(?:\w+:)?(?:rss|feed|RDF|urlset|sitemapindex)\s*>|<(?:feed|urlset)[^<>]*\/>/.test(xml.slice(-4000))) {
    throw new Unreachable("the XML breaks off before its end; the next run tries again");
  }
  return DomUtils.findAll(
    (element) => names.includes(localName(element)),
    parseMarkup(xml, { xmlMode: true }).children,
  );
}

/** Entries hold HTML, either escaped or as elements. */
function htmlLines(element: Element | undefined): Line[] {
  if (!element) return [];
  const nodes = element.children.some(isTag) ? element.children : parseMarkup(DomUtils.textContent(element)).children;
  return blocksOf(walk(nodes).root).flatMap(({ lines }) => lines.map((line) => ({ ...line, level: 0 })));
}

function linkOf(entry: Element): string {
  const links = entry.children.filter(isTag).filter((element) => element.name === "link");
  const own = links.find(({ attribs }) => (attribs.rel ?? "alternate") === "alternate");
  return own?.attribs.href ?? textOf(own);
}

function entryBlock(entry: Element): Block {
  const title =
    htmlLines(child(entry, "title"))
      .map((line) => line.text)
      .join(" ") || "Untitled";
  const href = linkOf(entry);
  const elements = entry.children.filter(isTag);
  const fields = elements
    .filter((element) => !element.name.startsWith("dc:") && EVENT_FIELD.test(localName(element)))
    .map((element) => [localName(element), textOf(element) || Object.values(element.attribs).join(" ")])
    .flatMap(([name, value]) => (value ? lineOf(`${name}: ${value}`) : []));
  const attached = elements
    .filter(
      ({ name, attribs }) =>
        /^(?:enclosure|media:content)$/.test(name) && /^image/.test(attribs.type ?? attribs.medium ?? ""),
    )
    .flatMap(({ attribs }) => pictureAt(attribs.url) ?? []);
  // It tells which year "Saturday 14 March" means. Some calendars put the event's own date there.
  const posted = textOf(child(entry, "pubDate", "published", "dc:date", "updated"));
  const body = htmlLines(child(entry, "content:encoded", "content"));
  // The summary is often the opening of the body.
  const bodyText = body
    .map((line) => line.text)
    .join(" ")
    .slice(0, 2000);
  const summary = htmlLines(child(entry, "description", "summary")).filter(
    (line) => !bodyText.includes(line.text.slice(0, 40)),
  );
  const lines = [
    lineOf(title, href ? [{ href, start: 0, end: title.length }] : [], attached, 2),
    ...fields,
    ...summary,
    ...body,
    // Its time of day must not pass for the entry's own.
    ...(posted ? [{ ...lineOf(""), text: `(date of the feed entry, often not that of the event: ${posted})` }] : []),
  ];
  return { lines: lines.map((line, index) => (index === 0 ? line : { ...line, links: [] })), marginal: false };
}

/** RSS and Atom: a block an entry. */
export function readFeed(xml: string, reached: URL, settings: ReadSettings): Reading {
  const entries = elementsNamed(xml, "item", "entry");
  const blocks = entries.map(entryBlock);
  const { posters, notes } = posterCandidates(blocks, undefined, reached.href, settings.maxImages);
  return readingOf("feed", {
    text: writeText(blocks, { url: new URL(settings.url), base: reached.href }),
    posters: settings.maxImages > 0 ? posters : [],
    next: linksToFollow(entries.map(linkOf), reached.href, settings.follow ?? [], reached),
    notes,
  });
}

/** The most recently changed pages come first, since the cap may leave the last ones out. */
export function readSitemap(
  xml: string,
  format: "sitemap" | "sitemap-index",
  reached: URL,
  { follow }: ReadSettings,
): Reading {
  const listed = elementsNamed(xml, format === "sitemap" ? "url" : "sitemap")
    .map((entry) => ({
      address: textOf(child(entry, "loc")),
      changed: Date.parse(textOf(child(entry, "lastmod"))) || 0,
    }))
    .sort((a, b) => b.changed - a.changed)
    .flatMap(({ address }) => address || []);
  if (format === "sitemap" && follow)
    return readingOf(format, { next: linksToFollow(listed, reached.href, follow, reached) });
  const urls = listed.flatMap((address) => cleanAddress(address, reached.href) ?? []);
  return readingOf(format, { next: urls.map(withoutFragment) });
}
