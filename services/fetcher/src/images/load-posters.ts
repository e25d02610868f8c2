import { clip, counted, type SnapshotImage, sha256 } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { LRUCache } from "lru-cache";
import { isImage } from "../formats/format-of.ts";
import { IMAGE_PATH } from "../html/pictures.ts";
import { cacheKey, type HttpCache, type Remembered, versionOf } from "../http-cache.ts";
import { replyProblem } from "../net/problems.ts";
import type { JobWeb } from "../net/web.ts";
import type { ScaledImage } from "../reading.ts";
import type { SourceJob } from "../source-reader.ts";
import { rethrowOurs, Unreachable } from "../unreachable.ts";
import { scaleImage } from "./scale.ts";

/** Images that turn out to be icons do not count towards the cap, up to this many times the cap. */
const TRIES_PER_POSTER = 3;

/** With no poster and no problem, the image is too small or too thin to be one. */
interface Loaded {
  poster?: ScaledImage;
  problem?: string;
}

interface Detail {
  image?: SnapshotImage;
  madeUnder: string;
}

const couldBePoster = (width: number, height: number) =>
  Math.min(width, height) >= 150 && width * height >= 40_000 && width <= 5 * height;

/** One entry for an image file, whatever is appended to its address to defeat caches. It outlives an upgrade. */
function keyOf(address: string): string {
  const [path = ""] = address.split("?");
  return sha256(
    IMAGE_PATH.test(path) ? path : address.replace(/[?&](?:v|t|ts|ver|version|time|timestamp|rand)=[^&]*/g, ""),
  );
}

export type RecentPosters = LRUCache<string, Loaded, () => Promise<Loaded>>;

/** The latest images, so that one that many pages of a site show is fetched once in a run. */
export function recentPosters(): RecentPosters {
  return new LRUCache({
    max: 2000,
    maxSize: 16_000_000,
    sizeCalculation: ({ poster }) => poster?.content?.body.length ?? 1,
    fetchMethod: (_key, _stale, { context: load }) => load(),
    // Pages are waiting for it, even if it is pushed out meanwhile.
    ignoreFetchAbort: true,
  });
}

/** Loads the posters of one source's pages. */
export function posterLoader(job: SourceJob, web: JobWeb, cache: HttpCache, recent = recentPosters()) {
  const madeUnder = cacheKey("image");

  async function refresh(address: string, page: string, held: Remembered<Detail> | undefined): Promise<Loaded> {
    const earlier = held?.detail.madeUnder === madeUnder ? held : undefined;
    const reply = await web.fetch({
      url: new URL(address),
      // Hosts that forbid hotlinking ask which site shows the image. The rest of the address may be private.
      headers: { accept: "image/jpeg,image/png,image/webp,image/*;q=0.8", referer: `${new URL(page).origin}/` },
      validators: earlier?.version,
      obeyRobots: job.source.robots !== false,
    });
    const problem = reply.status === 304 && earlier ? undefined : replyProblem(reply);
    if (problem) return { problem: problem.split(";")[0] };
    const version = versionOf(reply, earlier?.version);
    let poster: ScaledImage | undefined;
    if (version.bodyHash === earlier?.version.bodyHash)
      poster = earlier.detail.image && { image: earlier.detail.image };
    else if (isImage(reply.body)) poster = await scaleImage(reply.body, couldBePoster);
    else if (!/svg|icon/.test(`${reply.headers["content-type"]}`))
      throw new Unreachable("not an image that can be read");
    if (job.dryRun) return { poster };
    const entry = { version, contentHash: poster?.image.hash ?? null, detail: { image: poster?.image, madeUnder } };
    await cache.remember(keyOf(address), entry, poster?.content ? [poster.content] : []);
    return { poster };
  }

  async function load(address: string, page: string): Promise<Loaded> {
    const held = await cache.recall<Detail>(keyOf(address));
    const loaded = await refresh(address, page, held).catch((error): Loaded => {
      rethrowOurs(error, job.signal);
      return { problem: describeError(error) };
    });
    if (!loaded.problem || !held) return loaded;
    // The copy of an earlier day stands in, or the events that only this poster gives would seem to be gone.
    return held.detail.image
      ? { poster: { image: held.detail.image }, problem: `${loaded.problem}; its last copy is used` }
      : {};
  }

  function loadOnce(address: string, page: string): Promise<Loaded> {
    // A host may refuse one site what it gives another, and one source may have leave to ignore robots.txt.
    const key = `${job.runId} ${job.source.robots !== false} ${new URL(page).origin} ${address}`;
    return recent.forceFetch(key, { context: () => load(address, page) });
  }

  return async (candidates: string[], page: string, maxImages: number) => {
    const posters = new Map<string, ScaledImage>();
    const problems: string[] = [];
    let tried = 0;
    // A poster that fails keeps its place, so that the others are not a different set each day.
    let places = maxImages;
    while (places > 0 && tried < Math.min(candidates.length, maxImages * TRIES_PER_POSTER)) {
      const batch = candidates.slice(tried, tried + places);
      tried += batch.length;
      const results = await Promise.all(batch.map((address) => loadOnce(address, page)));
      results.forEach(({ poster, problem }, index) => {
        if (problem) problems.push(`${clip(batch[index] ?? "", 200)}: ${clip(problem, 200)}`);
        if (poster ? !posters.has(poster.image.hash) : problem) places--;
        if (poster) posters.set(poster.image.hash, poster);
      });
    }
    const left = candidates.length - tried;
    const notes = [
      problems.length > 0 && `${counted(problems.length, "image")} did not load, such as ${problems[0]}`,
      left > 0 &&
        `${counted(left, "more image")} not read, being over the cap of ${maxImages}; raise maxImages, or use select`,
    ];
    return { posters: [...posters.values()], problems, notes: notes.filter((note) => note !== false) };
  };
}
