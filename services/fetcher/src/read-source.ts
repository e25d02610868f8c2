import { crawl } from "./crawl.ts";
import { createHttpCache } from "./http-cache.ts";
import { recentPosters } from "./images/load-posters.ts";
import { createWeb } from "./net/web.ts";
import { type PageResult, pageReader } from "./read-page.ts";
import { createRenderer } from "./render/renderer.ts";
import type { ReaderDeps, SourceJob, SourceReader } from "./source-reader.ts";

export interface DetailedReader extends SourceReader {
  /** The same pages as `read`, each with what else was found on it. */
  inspect(job: SourceJob): AsyncIterable<PageResult>;
}

export function createSourceReader(deps: ReaderDeps): DetailedReader {
  const web = createWeb(deps);
  const cache = createHttpCache(deps);
  const renderer = createRenderer(deps);
  const tools = { cache, renderer, clock: deps.clock, threads: deps.threads, posters: recentPosters() };

  async function* inspect(job: SourceJob): AsyncIterable<PageResult> {
    const { url, maxPages = job.config.fetch.maxPages } = job.source;
    if (url !== undefined) {
      yield* crawl(url, maxPages, pageReader(job, { ...tools, web: web.forJob(job) }));
      return;
    }
    const { readFileSource } = await import("./files/read-file-source.ts");
    for await (const item of readFileSource(job, deps)) yield { item };
  }

  return {
    inspect,
    async *read(job) {
      for await (const { item } of inspect(job)) yield item;
    },
    async close() {
      await Promise.all([web.close(), renderer.close()]);
    },
  };
}
