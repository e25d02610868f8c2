// A corpus is a folder of saved pages, calendars, feeds and PDFs, listed with what they hold in manifest.json.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const TYPES = { calendar: "text/calendar", feed: "application/xml", pdf: "application/pdf" };
const SLASH = String.raw`(?:\\*/|\\u002[fF]|&#(?:x2[fF]|47);)`;
/** The start of an address, with its slashes written in any way: after a scheme, or where a value begins. */
const ADDRESS = new RegExp(
  String.raw`(?:(?:https?|webcals?|wss?)(?::|&#(?:x3a|58);)|(?<=["'(=,>]\s?|&quot;|&#0?39;))(${SLASH})${SLASH}((?:[\w-]+\.)+[\w-]+|localhost|\[[\da-f:]+\])(?::\d+)?`,
  "gi",
);

/** From the manifest, else as the page declares it, else the host that it links to most. */
function ownHost(entry, text) {
  if (entry.url) return new URL(entry.url).hostname;
  const declared = /(?:rel="canonical" href|property="og:url" content)="https?:\/\/([^/"]+)/.exec(text)?.[1];
  const counts = new Map();
  for (const [, host] of text.matchAll(/href="https?:\/\/([^/"]+)/g)) counts.set(host, (counts.get(host) ?? 0) + 1);
  const [[mostLinked, links] = []] = [...counts].sort((a, b) => b[1] - a[1]);
  // A page that links to itself by paths names other hosts only.
  return declared ?? (links > (text.match(/href="(?!https?:|#)/g)?.length ?? 0) ? mostLinked : undefined);
}

/**
 * Points every address at `origin`, so that reading a saved page contacts nobody. The page's own host becomes the
 * origin, and any other becomes a first folder under it, which keeps its links about as long as they were.
 */
export function rewriteAddresses(entry, origin) {
  if (entry.kind === "pdf") return entry.bytes;
  // Latin-1 carries any bytes through unchanged.
  const text = entry.bytes.toString("latin1");
  const own = ownHost(entry, text);
  const rewritten = text.replace(ADDRESS, (_, slash, host) =>
    (host === own ? origin : `${origin}/${host}`).replaceAll("/", slash),
  );
  return Buffer.from(rewritten, "latin1");
}

/** The manifest's entries, each with its `bytes` and the `type` to serve it as. */
export function loadCorpus(folder) {
  return JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")).map((entry) => ({
    ...entry,
    bytes: readFileSync(join(folder, entry.file)),
    type: entry.contentType ?? TYPES[entry.kind.replace("-snapshot", "")] ?? "text/html",
  }));
}

/** Puts entries on a loopback site, each at `/FILE` or where `pathOf` says, and returns them with their `url` there. */
export function serveCorpus(site, entries, pathOf = (entry) => `/${entry.file}`) {
  const bodies = new Map();
  return entries.map((entry, index) => {
    if (!bodies.has(entry)) bodies.set(entry, rewriteAddresses(entry, site.url));
    const path = pathOf(entry, index);
    site.pages.set(path, { body: bodies.get(entry), type: entry.type });
    return { ...entry, url: site.url + path };
  });
}
