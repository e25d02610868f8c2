import type { VigieEvent } from "@vigie/contracts";
import type { Db } from "./database.ts";
import { anyOf, insertRows, UNSYNCED } from "./rows.ts";

export interface KeyedEvent {
  /** Names the question, not the answer: all possible outcomes of one page in one run share a key. */
  key: string;
  /** Lets `storedEventsOfSource` find it. */
  source?: string;
  event: VigieEvent;
}

/** Stores each event unless its key is taken, and returns the events that now stand, in the same order. */
export async function storeOnce(
  db: Db,
  entries: readonly KeyedEvent[],
  now: Date,
  { unsynced = false } = {},
): Promise<VigieEvent[]> {
  if (entries.length === 0) return [];
  const rows = entries.map(({ key, source = "", event }) => ({
    key,
    run_id: event.runId,
    source,
    event,
    stored_at: now,
  }));
  const inserted = await insertRows(db, "stored_events", rows)
    .onConflict((conflict) => conflict.doNothing())
    .returning(unsynced ? ["key", UNSYNCED] : ["key"])
    .execute();
  const fresh = new Set(inserted.map((row) => row.key));
  const taken = entries.flatMap(({ key }) => (fresh.delete(key) ? [] : [key]));
  const earlier = await storedEvents(db, taken);
  return entries.map(({ key, event }) => earlier.get(key) ?? event);
}

export async function storedEvents(db: Db, keys: readonly string[]): Promise<Map<string, VigieEvent>> {
  if (keys.length === 0) return new Map();
  const rows = await db.selectFrom("stored_events").select(["key", "event"]).where("key", "=", anyOf(keys)).execute();
  return new Map(rows.map((row) => [row.key, row.event]));
}

const PAGE_SIZE = 500;

/** In slices, since a file source can have any number of rows. */
export async function* storedEventsOfSource(db: Db, runId: string, source: string): AsyncGenerator<VigieEvent[]> {
  for (let after = ""; ; ) {
    const rows = await db
      .selectFrom("stored_events")
      .select(["key", "event"])
      .where("run_id", "=", runId)
      .where("source", "=", source)
      .where("key", ">", after)
      .orderBy("key")
      .limit(PAGE_SIZE)
      .execute();
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map((row) => row.event);
    after = last.key;
  }
}

export async function dropStoredEvents(db: Db, before: Date): Promise<void> {
  await db.deleteFrom("stored_events").where("stored_at", "<", before).execute();
}
