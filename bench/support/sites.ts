import { startSite } from "@vigie/scripted";
import { disposed } from "../../test/support/fixtures.ts";
import { loadCorpus } from "./corpus.ts";
import { drawing } from "./pages/draw.ts";
import { listing, newEvent } from "./pages/listing.ts";
import { sampleSite } from "./pages/sample-site.ts";
import { savedSite } from "./pages/saved-site.ts";

const SAMPLE_SITES = 56;

/** Each has a loopback address of its own, and one page's bytes in three parts: a listing and a footnote go between. */
function startSites(count, corpus) {
  const order = drawing("order");
  const saved = (corpus ? loadCorpus(corpus) : [])
    .filter(({ kind }) => kind === "page")
    .map((entry) => ({ ...entry, rank: order.random() }))
    .sort((a, b) => a.rank - b.rank);
  const length = Math.min(count, corpus ? saved.length : SAMPLE_SITES, 250);
  return Promise.all(
    Array.from({ length }, async (_, index) => {
      const site = disposed(await startSite({}, `127.0.0.${index + 2}`));
      const [entry, draw] = [saved[index], drawing(`site ${index}`)];
      const parts = entry ? savedSite(entry, site.url, draw) : sampleSite(draw);
      return { ...site, parts, type: entry?.type ?? "text/html; charset=utf-8" };
    }),
  );
}

/** Only the listing is kept for each page, so that ten thousand take little memory and no work to serve. */
function handler({ parts: [top, middle, bottom], type }, events, footnote) {
  const chunks = [top, Buffer.from(events), middle, Buffer.from(footnote), bottom];
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  return (_, response) => {
    response.writeHead(200, { "content-type": type, "content-length": length }).cork();
    for (const chunk of chunks) response.write(chunk);
    response.end();
  };
}

/**
 * Serves `count` pages, each with 3 to 20 events of its own after `today`: on sample sites, or in the saved pages of
 * a corpus. After changing a page's `events` or `footnote`, call its `publish`.
 */
export async function servePages(count, { corpus, today }) {
  const sites = await startSites(count, corpus);
  return Array.from({ length: count }, (_, index) => {
    const [site, draw] = [sites[index % sites.length], drawing(`page ${index}`)];
    const layout = draw.between(0, 999);
    const page = {
      key: `page-${index}`,
      draw,
      events: draw.some(3, 20, () => newEvent(draw, today)),
      footnote: "",
      /** Returns the address. */
      publish(path = `/programme-${index}`) {
        site.pages.set(path, handler(site, listing(page.events, layout), page.footnote));
        return site.url + path;
      },
    };
    return Object.assign(page, { url: page.publish() });
  });
}

export const sourcesOf = (pages) => pages.map(({ key, url }) => ({ key, url }));
export const eventCount = (pages) => pages.reduce((sum, { events }) => sum + events.length, 0);

/** Throws unless each page had this outcome. A saved page's frames are further pages, which the corpus lacks. */
export function requireOutcome(report, pages, outcome) {
  const results = new Map(report.results.map((result) => [result.url, result]));
  const others = pages.filter(({ url }) => results.get(url)?.outcome !== outcome);
  if (others.length === 0) return;
  throw new Error(`${others.length} pages were not ${outcome}, such as ${JSON.stringify(results.get(others[0].url))}`);
}
