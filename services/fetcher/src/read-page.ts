import { type Snapshot, snapshotSchema } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { parseContent, snapshotContent } from "@vigie/store";
import { isGoogleCalendarFeed, withoutFragment } from "./addresses.ts";
import { type DocumentContext, readDocument } from "./formats/read-document.ts";
import { cacheKey, type HttpCache, type Remembered, type Version, versionOf } from "./http-cache.ts";
import { posterLoader, type RecentPosters } from "./images/load-posters.ts";
import { NoHttps, replyProblem } from "./net/problems.ts";
import { MAX_REDIRECTS, tooManyRedirects } from "./net/redirects.ts";
import type { JobWeb } from "./net/web.ts";
import type { Leads, Reading, ReadSettings } from "./reading.ts";
import type { Renderer } from "./render/renderer.ts";
import type { ReaderDeps, SourceItem, SourceJob } from "./source-reader.ts";
import { rethrowOurs, Unreachable } from "./unreachable.ts";
import { movedToHome } from "./walls/moved-home.ts";

const ACCEPT = "text/html,application/xhtml+xml,text/calendar,application/xml;q=0.9,*/*;q=0.8";

/** Half a million tokens: more is no list of events, and would be paid for. */
const MAX_TEXT_LENGTH = 2_000_000;

const GARBLED = "some characters could not be decoded; if accents are missing, set encoding: windows-1252";

export interface PageResult {
  item: SourceItem;
  /** Where the redirects ended. */
  reached?: string;
  leads?: Leads;
}

export interface PageTools extends Pick<ReaderDeps, "clock" | "threads"> {
  web: JobWeb;
  cache: HttpCache;
  renderer: Renderer;
  /** Shared by the sources of a run. */
  posters?: RecentPosters;
}

/** Reads the addresses of one source, each to its outcome. */
export function pageReader(job: SourceJob, { web, cache, renderer, clock, threads, posters: recent }: PageTools) {
  const { source, config, signal } = job;
  const loadPosters = posterLoader(job, web, cache, recent);

  async function recallReading({ contentHash, detail: leads }: Remembered<Leads>): Promise<Reading | undefined> {
    const body = contentHash === null ? undefined : await cache.content(contentHash);
    if (!body) return undefined;
    const { text, events, unreadable, images } = parseContent(body, snapshotSchema);
    // A page's posters are checked anew: they may have been replaced while the page was not.
    return {
      text,
      events,
      unreadable,
      leads,
      images: leads.posters.length > 0 ? [] : images.map((image) => ({ image })),
    };
  }

  async function fetchReading(
    asked: URL,
    settings: ReadSettings,
    earlier?: Remembered<Leads>,
  ): Promise<{ reading: Reading; version: Version }> {
    const render: DocumentContext["render"] = (reply, html) => renderer.read({ reply, html, settings, job, web });
    const context = {
      settings,
      earlierFormat: earlier?.detail.format,
      threads,
      signal,
      ...(source.render && { render }),
    };
    // What scripts show may change while the page's own bytes do not.
    let reusable = source.render && earlier?.detail.format === "page" ? undefined : earlier;
    let url = asked;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      // Google publishes this address for programs to subscribe to, under a robots.txt that forbids its whole host.
      const obeyRobots = source.robots !== false && !isGoogleCalendarFeed(url);
      const reply = await web.fetch({ url, headers: { accept: ACCEPT }, validators: reusable?.version, obeyRobots });
      const problem = reply.status === 304 && reusable ? undefined : replyProblem(reply);
      if (problem) throw new Unreachable(problem);
      if (movedToHome(asked, reply.url)) {
        throw new Unreachable("the address now redirects to the site's home page; look for the page's new address");
      }
      const version = versionOf(reply, reusable?.version);
      if (reusable && version.bodyHash === reusable.version.bodyHash && version.url === reusable.version.url) {
        const reading = await recallReading(reusable);
        if (reading) return { reading, version };
      }
      if (reply.status === 304) {
        reusable = undefined;
        continue;
      }
      const reading = await readDocument(reply, context);
      if (!("forwardsTo" in reading)) return { reading, version };
      url = reading.forwardsTo;
    }
    throw tooManyRedirects();
  }

  async function read(url: string, isEntry: boolean): Promise<PageResult> {
    const { follow, select, ignore, markup, encoding } = source;
    const maxImages = source.maxImages ?? config.fetch.maxImages;
    const zone = source.timezone ?? config.timezone;
    const settings = {
      url,
      isEntry,
      follow,
      select,
      ignore,
      markup,
      encoding,
      zone,
      maxImages,
      wantsEvents: source.task === "events",
    };
    const key = cacheKey(source.key, settings, source.render);
    const earlier = await cache.recall<Leads>(key);
    const over = (scheme: string) => fetchReading(new URL(url.replace(/^webcal:/i, scheme)), settings, earlier);
    const { reading, version } = await over("https:").catch((error) => {
      // webcal does not say which it is. Calendar programs try both, but a bad certificate is no reason to.
      if (error instanceof NoHttps && /^webcal:/i.test(url)) return over("http:");
      throw error;
    });
    const fetchedAt = clock();
    const { text, events, unreadable = [], leads } = reading;
    if (text.length > MAX_TEXT_LENGTH)
      throw new Unreachable(`the text is over the limit of ${MAX_TEXT_LENGTH} characters; use select`);
    const { posters, problems, notes } = await loadPosters(leads.posters, version.url, maxImages);
    if (leads.wallUnlessPoster && posters.length === 0 && !(leads.needsPoster && problems.length > 0))
      throw new Unreachable(leads.wallUnlessPoster);
    if (leads.needsPoster && posters.length === 0 && problems.length > 0) {
      throw new Unreachable(`the page holds little but an image, which did not load: ${problems[0]}`);
    }
    const images = [...reading.images, ...posters];
    // Parsing puts the keys in one order, whether the events were just read or recalled.
    const snapshot: Snapshot = snapshotSchema.parse({
      text,
      images: images.map(({ image }) => image),
      ...(events && { events }),
      ...(unreadable.length > 0 && {
        unreadable: unreadable.toSorted((a, b) => (`${a.uid} ${a.title}` < `${b.uid} ${b.title}` ? -1 : 1)),
      }),
      ...(events && leads.format === "calendar" && { fromCalendar: true }),
    });
    const contents = images.flatMap(({ content }) => content ?? []);
    const stored = job.dryRun ? undefined : snapshotContent(snapshot);
    if (stored) {
      const fresh = stored.hash === earlier?.contentHash ? [] : [stored, ...contents];
      await cache.remember(key, { version, contentHash: stored.hash, detail: leads }, fresh);
    }
    const isGarbled = [text, ...(events ?? []).map(({ title }) => title)].some((part) => part.includes("\ufffd"));
    const item = {
      kind: "page" as const,
      url,
      snapshot,
      images: contents,
      storedAs: stored?.hash,
      fetchedAt,
      notes: [...leads.notes, ...notes, ...(isGarbled ? [GARBLED] : [])],
    };
    return { item, leads, reached: withoutFragment(new URL(version.url)) };
  }

  return (url: string, isEntry: boolean): Promise<PageResult> =>
    read(url, isEntry).catch((error) => {
      rethrowOurs(error, signal);
      return { item: { kind: "unreachable", url, reason: describeError(error), notes: [] } };
    });
}
