import { sha256 } from "@vigie/contracts";
import { grouped } from "@vigie/runtime";
import {
  anyOf,
  type Content,
  contentsWrite,
  type Db,
  getContents,
  type Row,
  throughOutage,
  touchContents,
  upsert,
  writeAtOnce,
} from "@vigie/store";
import manifest from "../../../package.json" with { type: "json" };
import { header, type Reply } from "./net/transport.ts";
import type { Validators } from "./net/web.ts";
import type { ReaderDeps } from "./source-reader.ts";

/** Raise it with any change to what is made of a document's bytes. A new release of Vigie has the same effect. */
const CONVERSION_VERSION = 2;

/** One version of a page or an image, as its server identifies it. */
export interface Version extends Validators {
  bodyHash: string;
}

export interface Remembered<Detail> {
  version: Version;
  contentHash: string | null;
  detail: Detail;
}

export interface HttpCache {
  /** An entry is returned only while its content is stored, and that content is marked as in use. */
  recall<Detail>(key: string): Promise<Remembered<Detail> | undefined>;
  content(hash: string): Promise<Uint8Array | undefined>;
  /** Stores the contents with it, so that no validator outlives a crash without what it stands for. */
  remember<Detail>(key: string, entry: Remembered<Detail>, contents: Content[]): Promise<void>;
}

export function cacheKey(...parts: unknown[]): string {
  return sha256(JSON.stringify([CONVERSION_VERSION, manifest.version, ...parts]));
}

/** What a reply says of the version that it carries or, for a 304, confirms. */
export function versionOf(reply: Reply, earlier: Version | undefined): Version {
  const kept = reply.status === 304 ? earlier : undefined;
  return {
    url: reply.url.href,
    etag: header(reply, "etag") ?? kept?.etag,
    lastModified: header(reply, "last-modified") ?? kept?.lastModified,
    bodyHash: kept?.bodyHash ?? sha256(reply.body),
  };
}

const NO_CACHE: HttpCache = { recall: async () => undefined, content: async () => undefined, remember: async () => {} };

function entryOf(row: Row<"http_cache">): Remembered<unknown> {
  const { url, etag, last_modified, body_hash, content_hash, detail } = row;
  const version = { url, etag: etag ?? undefined, lastModified: last_modified ?? undefined, bodyHash: body_hash };
  return { version, contentHash: content_hash, detail };
}

export function createHttpCache({ db, clock, log }: ReaderDeps): HttpCache {
  if (!db) return NO_CACHE;

  const recall = grouped(async (keys: readonly string[]) => {
    const rows = await db.selectFrom("http_cache").selectAll().where("key", "=", anyOf(keys)).execute();
    const stored = await touchContents(
      db,
      rows.flatMap((row) => row.content_hash ?? []),
      clock(),
    );
    const usable = rows.filter((row) => row.content_hash === null || stored.has(row.content_hash));
    const byKey = new Map(usable.map((row) => [row.key, entryOf(row)]));
    return keys.map((key) => byKey.get(key));
  });

  const content = grouped(async (hashes: readonly string[]) => {
    const bodies = await getContents(db, hashes);
    return hashes.map((hash) => bodies.get(hash));
  });

  const remember = grouped(
    async (entries: readonly { key: string; entry: Remembered<unknown>; contents: Content[] }[]) => {
      const now = clock();
      const rows = [...new Map(entries.map(({ key, entry }) => [key, entry]))].map(
        ([key, { version, contentHash, detail }]) => ({
          key,
          url: version.url,
          etag: version.etag ?? null,
          last_modified: version.lastModified ?? null,
          body_hash: version.bodyHash,
          content_hash: contentHash,
          detail,
          used_at: now,
        }),
      );
      const contents = entries.flatMap((entry) => entry.contents);
      await throughOutage(async () => {
        const write = await contentsWrite(db, contents, now);
        await writeAtOnce(db, [write, upsert(db, "http_cache", ["key"], rows)], { unsynced: true });
      }, log);
      return entries.map(() => undefined);
    },
  );

  return {
    // The key holds the version of the code that wrote the detail, so its shape is known.
    recall: <Detail>(key: string) => recall(key) as Promise<Remembered<Detail> | undefined>,
    content,
    remember: (key, entry, contents) => remember({ key, entry, contents }),
  };
}

/** Forgets addresses that no run has asked for since `before`. */
export async function pruneHttpCache(db: Db, before: Date) {
  const stale = db.selectFrom("contents").select("hash").where("used_at", "<", before);
  // Recalling an entry marks its content as used, and leaves the entry as it is.
  await db
    .deleteFrom("http_cache")
    .where("used_at", "<", before)
    .where((eb) => eb("content_hash", "is", null).or("content_hash", "in", stale))
    .execute();
}
