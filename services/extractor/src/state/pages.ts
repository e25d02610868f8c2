import type { VigieEvent } from "@vigie/contracts";
import { DAY_MS } from "@vigie/runtime";
import { anyOf, type Db, json, type Row, upsert, writeAtOnce } from "@vigie/store";
import { sql } from "kysely";

// The one module that writes what the extractor remembers of pages.

export interface PageWrites {
  state?: Row<"current_readings">;
  reading?: Row<"readings">;
  keptParts?: Row<"kept_parts">;
}

export const outcomeKey = (runId: string, pageId: string) => `${runId}:outcome:${pageId}`;

/** What is known of a page: its state, and its outcome if this run already has one. */
export interface Known {
  state?: Row<"current_readings">;
  outcome?: VigieEvent;
}

/** In the order asked. */
export async function loadKnown(db: Db, pages: readonly { runId: string; pageId: string }[]): Promise<Known[]> {
  const asked = pages.map(({ runId, pageId }) => [pageId, outcomeKey(runId, pageId)]);
  // `offset 0` keeps each lookup on its index even where the planner has no statistics, as on PGlite.
  const { rows } = await sql<Row<"current_readings"> & { outcome: VigieEvent | null }>`
    select state.*, (select event from stored_events where key = page->>1) as outcome
    from jsonb_array_elements(${json(asked)}) with ordinality as asked(page, place)
    left join lateral (select * from current_readings where page_id = page->>0 offset 0) as state on true
    order by place`.execute(db);
  return rows.map(({ outcome, ...state }) => ({
    state: state.page_id ? state : undefined,
    outcome: outcome ?? undefined,
  }));
}

export async function loadReadings(db: Db, wanted: readonly { pageId: string; fingerprint: string }[]) {
  const rows = await db
    .selectFrom("readings")
    .selectAll()
    .where("page_id", "=", anyOf(wanted.map(({ pageId }) => pageId)))
    .where("fingerprint", "=", anyOf(wanted.map(({ fingerprint }) => fingerprint)))
    .execute();
  const byFingerprint = new Map(rows.map((row) => [row.fingerprint, row]));
  return wanted.map(({ fingerprint }) => byFingerprint.get(fingerprint));
}

export function loadKeptParts(db: Db, pageId: string) {
  return db.selectFrom("kept_parts").selectAll().where("page_id", "=", pageId).executeTakeFirst();
}

/** No page may come twice. */
export function writePages(trx: Db, writes: readonly PageWrites[]): Promise<void> {
  const states = writes.flatMap(({ state }) => state ?? []);
  const readings = writes.flatMap(({ reading }) => reading ?? []);
  const keptParts = writes.flatMap(({ keptParts }) => keptParts ?? []);
  const finished = readings.map((row) => row.page_id);
  return writeAtOnce(trx, [
    upsert(trx, "current_readings", ["page_id"], states),
    upsert(trx, "readings", ["page_id", "fingerprint"], readings),
    upsert(trx, "kept_parts", ["page_id"], keptParts),
    finished.length > 0 ? trx.deleteFrom("kept_parts").where("page_id", "=", anyOf(finished)) : undefined,
  ]);
}

/** Makes the next run read a source's pages afresh. */
export async function forgetSource(trx: Db, source: string): Promise<void> {
  for (const table of ["current_readings", "readings", "kept_parts"] as const) {
    await trx.deleteFrom(table).where("source", "=", source).execute();
  }
}

/** Drops the readings that no page follows and that are too old to be applied again, and leases long expired. */
export async function pruneReadings(db: Db, now: Date, keepDays: number): Promise<void> {
  const before = new Date(now.getTime() - keepDays * DAY_MS);
  await db
    .deleteFrom("readings")
    .where("saved_at", "<", before)
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom("current_readings")
            .select("page_id")
            .whereRef("current_readings.page_id", "=", "readings.page_id")
            .whereRef("current_readings.fingerprint", "=", "readings.fingerprint"),
        ),
      ),
    )
    .execute();
  await db.deleteFrom("kept_parts").where("read_on", "<", before.toISOString().slice(0, 10)).execute();
  await db.deleteFrom("leases").where("until", "<", before).execute();
}

/** The snapshots that readings were made from, as a query of one column. */
export function readSnapshots(db: Db) {
  return db.selectFrom("readings").select("snapshot_hash");
}
