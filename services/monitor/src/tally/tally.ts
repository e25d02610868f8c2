import { isOutcomeEvent, type VigieEvent } from "@vigie/contracts";
import { type Db, insertRows, upsertRows } from "@vigie/store";
import { sql } from "kysely";
import { countOutcome, countSource, noteEvent, type RunRow } from "./counts.ts";
import { candidateRow, outcomeRow, sourceRow } from "./rows-of-events.ts";

/** False for the monitor's own events, which neither open a window nor keep one open. */
export function isTallied({ type }: VigieEvent): boolean {
  return type !== "run.closed" && !type.startsWith("alert.");
}

/**
 * Adds events of any runs to the tallies, in a fixed number of statements, and returns those runs. Only the rows that
 * a statement really wrote are counted, so an event may come twice, and to two replicas at once.
 */
export async function tally(trx: Db, events: readonly VigieEvent[]): Promise<RunRow[]> {
  if (events.length === 0) return [];
  const runs = await lockRuns(trx, events);
  const runOf = (id: string) => runs.get(id) as RunRow;
  for (const event of events) noteEvent(runOf(event.runId), event);
  await addCandidates(trx, events);
  for (const page of await addOutcomes(trx, events)) countOutcome(runOf(page.run_id), page);
  for (const source of await addSources(trx, events)) countSource(runOf(source.run_id), source.pages);
  await upsertRows(trx, "runs", ["id"], [...runs.values()]);
  return [...runs.values()];
}

function firstOfEach<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(keyOf(item)).size);
}

const pageKey = (row: { run_id: string; page_id: string }) => `${row.run_id} ${row.page_id}`;

/** Opens the windows that are new. Rows are locked in the order of their ids, so that replicas cannot deadlock. */
async function lockRuns(trx: Db, events: readonly VigieEvent[]): Promise<Map<string, RunRow>> {
  const rows = firstOfEach(events, (event) => event.runId)
    .map(({ runId, time }) => ({ id: runId, opened_at: new Date(time), last_event_at: new Date(time) }))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const runs = await insertRows(trx, "runs", rows)
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ revision: sql`runs.revision` }))
    .returningAll()
    .execute();
  return new Map(runs.map((run) => [run.id, run]));
}

async function addCandidates(trx: Db, events: readonly VigieEvent[]): Promise<void> {
  const rows = firstOfEach(events.filter((event) => event.type === "page.candidate").map(candidateRow), pageKey);
  if (rows.length === 0) return;
  await insertRows(trx, "run_pages", rows)
    .onConflict((conflict) =>
      conflict.columns(["run_id", "page_id"]).doUpdateSet({ snapshot_hash: sql`excluded.snapshot_hash` }),
    )
    .execute();
}

/** A page's first outcome stands; only `lost` gives way. */
async function addOutcomes(trx: Db, events: readonly VigieEvent[]) {
  const rows = firstOfEach(events.filter(isOutcomeEvent).map(outcomeRow), pageKey);
  if (!rows[0]) return [];
  const columns = Object.fromEntries(Object.keys(rows[0]).map((column) => [column, sql.ref(`excluded.${column}`)]));
  const written = await insertRows(trx, "run_pages", rows)
    .onConflict((conflict) =>
      conflict
        .columns(["run_id", "page_id"])
        .doUpdateSet(columns)
        .where(sql<boolean>`coalesce(run_pages.outcome, 'lost') = 'lost'`),
    )
    .returning(["run_id", "page_id"])
    .execute();
  const keys = new Set(written.map(pageKey));
  return rows.filter((row) => keys.has(pageKey(row)));
}

async function addSources(trx: Db, events: readonly VigieEvent[]) {
  const rows = events.filter((event) => event.type === "source.fetched").map(sourceRow);
  if (rows.length === 0) return [];
  return insertRows(trx, "run_sources", rows)
    .onConflict((conflict) => conflict.doNothing())
    .returning(["run_id", "pages"])
    .execute();
}

const SLICE = 1000;

/** A run's whole history, in statements of a bounded size. */
export async function tallyAll(trx: Db, history: readonly VigieEvent[]): Promise<RunRow | undefined> {
  const events = history.filter(isTallied);
  let run: RunRow | undefined;
  for (let from = 0; from < events.length; from += SLICE) [run] = await tally(trx, events.slice(from, from + SLICE));
  return run;
}
