import type { Db } from "@vigie/store";

/** One run at a time, since a run can have tens of thousands of pages and PGlite has one connection. */
export async function pruneRuns(db: Db, before: Date): Promise<number> {
  const old = await db
    .selectFrom("runs")
    .select("id")
    .where("last_event_at", "<", before)
    .where("unjudged", "=", false)
    .execute();
  for (const { id } of old) await db.transaction().execute((trx) => deleteRun(trx, id));
  await db.deleteFrom("incidents").where("resolved_at", "<", before).execute();
  await db.deleteFrom("page_states").where("run_at", "<", before).execute();
  return old.length;
}

export async function deleteRun(trx: Db, id: string): Promise<void> {
  await trx.deleteFrom("runs").where("id", "=", id).execute();
  await trx.deleteFrom("run_sources").where("run_id", "=", id).execute();
  await trx.deleteFrom("run_pages").where("run_id", "=", id).execute();
}
