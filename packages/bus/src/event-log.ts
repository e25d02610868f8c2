import { eventSchema, type VigieEvent } from "@vigie/contracts";
import { type Db, insertRows, UNSYNCED } from "@vigie/store";

/**
 * Appends events, and returns the ids that the log did not hold yet. They reach the disk with the first thing that
 * comes of them; a crash before that loses the queues in memory too.
 */
export async function appendEvents(db: Db, events: readonly VigieEvent[]): Promise<Set<string>> {
  const rows = events.map((event) => ({
    id: event.id,
    run_id: event.runId,
    type: event.type,
    event,
    time: new Date(event.time),
  }));
  const added = await insertRows(db, "event_log", rows)
    .onConflict((conflict) => conflict.column("id").doNothing())
    .returning(["id", UNSYNCED])
    .execute();
  return new Set(added.map((row) => row.id));
}

export async function* loggedEvents(db: Db, runId: string | undefined): AsyncGenerator<VigieEvent> {
  const last = await db.selectFrom("event_log").select("seq").orderBy("seq", "desc").limit(1).executeTakeFirst();
  for (let after = 0; last && after < last.seq; ) {
    let query = db
      .selectFrom("event_log")
      .select(["seq", "event"])
      .where("seq", ">", after)
      .where("seq", "<=", last.seq);
    if (runId !== undefined) query = query.where("run_id", "=", runId);
    const rows = await query.orderBy("seq").limit(500).execute();
    for (const row of rows) yield eventSchema.parse(row.event);
    after = rows.at(-1)?.seq ?? last.seq;
  }
}

export async function dropEventsBefore(db: Db, time: Date): Promise<void> {
  await db.deleteFrom("event_log").where("time", "<", time).execute();
}
