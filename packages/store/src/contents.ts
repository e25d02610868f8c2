import { type Snapshot, sha256 } from "@vigie/contracts";
import { type Expression, sql } from "kysely";
import type { z } from "zod";
import type { Db } from "./database.ts";
import { anyOf, json, type Write, writeAtOnce } from "./rows.ts";

/** Text or an image, stored once under its hash. */
export interface Content {
  hash: string;
  body: Uint8Array;
  parts: string[];
}

export function contentOf(body: Uint8Array, parts: string[] = []): Content {
  return { hash: sha256(body), body, parts };
}

/** `parts` are the hashes that the value refers to; they are kept for as long as it is. */
export function jsonContent(value: unknown, parts: string[] = []): Content {
  return contentOf(Buffer.from(JSON.stringify(value)), parts);
}

export function snapshotContent(snapshot: Snapshot): Content {
  return jsonContent(
    snapshot,
    snapshot.images.map(({ hash }) => hash),
  );
}

export function parseContent<Schema extends z.ZodType>(body: Uint8Array, schema: Schema): z.output<Schema> {
  return schema.parse(JSON.parse(new TextDecoder().decode(body)));
}

/** Retention counts in days, so a content used within the hour is not worth a write. */
const TOUCH_EVERY_MS = 3_600_000;

/** Marks contents as in use, which keeps them from retention, and returns the hashes that are indeed stored. */
export async function touchContents(db: Db, hashes: readonly string[], now: Date): Promise<Set<string>> {
  if (hashes.length === 0) return new Set();
  const rows = await db.selectFrom("contents").select(["hash", "used_at"]).where("hash", "=", anyOf(hashes)).execute();
  const stale = rows.filter((row) => now.getTime() - row.used_at.getTime() > TOUCH_EVERY_MS).map((row) => row.hash);
  const stored = new Set(rows.map((row) => row.hash));
  if (stale.length === 0) return stored;
  // Retention may have dropped one of these meanwhile.
  for (const hash of stale) stored.delete(hash);
  const touched = db.updateTable("contents").set({ used_at: now }).where("hash", "=", anyOf(stale)).returning("hash");
  for (const { hash } of await touched.execute()) stored.add(hash);
  return stored;
}

/** Marks the contents that the store has as in use, and gives the write that adds the others. */
export async function contentsWrite(db: Db, contents: readonly Content[], now: Date): Promise<Write> {
  const byHash = new Map(contents.map((content) => [content.hash, content]));
  for (const hash of await touchContents(db, [...byHash.keys()], now)) byHash.delete(hash);
  if (byHash.size === 0) return undefined;
  const rows = [...byHash.values()].map(({ hash, body, parts }) => ({
    hash,
    body,
    parts: json(parts),
    used_at: now,
  }));
  return db
    .insertInto("contents")
    .values(rows)
    .onConflict((conflict) => conflict.doNothing());
}

export async function putContents(db: Db, contents: readonly Content[], now: Date): Promise<void> {
  await writeAtOnce(db, [await contentsWrite(db, contents, now)]);
}

/** The bodies that exist, by hash. */
export async function getContents(db: Db, hashes: readonly string[]): Promise<Map<string, Uint8Array>> {
  if (hashes.length === 0) return new Map();
  const rows = await db.selectFrom("contents").select(["hash", "body"]).where("hash", "=", anyOf(hashes)).execute();
  return new Map(rows.map((row) => [row.hash, row.body]));
}

export function missingContent(hash: string): Error {
  return new Error(`content ${hash.slice(0, 12)} is no longer stored; run again to fetch it anew`);
}

export async function getJsonContent<Schema extends z.ZodType>(db: Db, hash: string, schema: Schema) {
  const body = (await getContents(db, [hash])).get(hash);
  if (!body) throw missingContent(hash);
  return parseContent(body, schema);
}

/** Drops contents unused since `before`, except those in `needed` and the parts of any that stay. */
export async function dropContents(db: Db, before: Date, needed: Expression<unknown>[]): Promise<void> {
  await sql`
    with kept as (select hash, parts from contents where used_at >= ${before} or hash in (${sql.join(needed, sql` union `)}))
    delete from contents where used_at < ${before} and hash in (
      select hash from contents except select hash from kept except select jsonb_array_elements_text(parts) from kept)`.execute(
    db,
  );
}
