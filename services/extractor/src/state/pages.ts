import { DAY_MS } from "@vigie/runtime";
import { anyOf, type Db, type Row, upsertRows } from "@vigie/store";

// The one module that writes what the extractor remembers of pages.

export interface PageWrites {
  state?: Row<"current_readings">;
  reading?: Row<"readings">;
  keptParts?: Row<"kept_parts">;
}

export async function loadStates(db: Db, pageIds: readonly string[]): Promise<Map<string, Row<"current_readings">>> {
  const rows = await db.selectFrom("current_readings").selectAll().where("page_id", "=", anyOf(pageIds)).execute();
  return new Map(rows.map((row) => [row.page_id, row]));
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

export async function writePages(trx: Db, writes: readonly PageWrites[]): Promise<void> {
  const readings = writes.flatMap(({ reading }) => reading ?? []);
  await upsertRows(
    trx,
    "current_readings",
    ["page_id"],
    writes.flatMap(({ state }) => state ?? []),
  );
  await upsertRows(trx, "readings", ["page_id", "fingerprint"], readings);
  await upsertRows(
    trx,
    "kept_parts",
    ["page_id"],
    writes.flatMap(({ keptParts }) => keptParts ?? []),
  );
  if (readings.length === 0) return;
  await trx
    .deleteFrom("kept_parts")
    .where("page_id", "=", anyOf(readings.map((row) => row.page_id)))
    .execute();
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
