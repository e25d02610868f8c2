import { type Answer, dropRequests } from "@vigie/llm";
import { DAY_MS } from "@vigie/runtime";
import { anyOf, type Db, type Row, upsertRows } from "@vigie/store";
import { sql } from "kysely";
import type { Candidate } from "../job.ts";
import type { Checked } from "../model/check-answer.ts";

// The one module that writes deferred pages and their documents.

export type Place = Row<"batch_documents">;

/** A document's place in a request, and once there is one the answer, whose value is this document's alone. */
export type Item = Place & { answer: Answer<Checked> | null };

export async function loadItems(db: Db, keys: readonly string[]): Promise<(Item | undefined)[]> {
  const rows = await db
    .selectFrom("batch_documents")
    .innerJoin("batch_requests", "batch_requests.id", "batch_documents.request_id")
    .selectAll("batch_documents")
    .select(sql<Item["answer"]>`answer || jsonb_build_object('value', answer -> 'value' -> position)`.as("answer"))
    .where("key", "=", anyOf(keys))
    .execute();
  const items = new Map(rows.map((row) => [row.key, row]));
  return keys.map((key) => items.get(key));
}

export function savePlaces(trx: Db, places: readonly Place[]): Promise<void> {
  return upsertRows(trx, "batch_documents", ["key"], places);
}

/** For the transaction that saves the outcomes made from these documents' answers. */
export async function markReported(trx: Db, keys: readonly string[]): Promise<void> {
  if (keys.length === 0) return;
  await trx.updateTable("batch_documents").set({ reported: true }).where("key", "=", anyOf(keys)).execute();
}

export function saveDeferred(trx: Db, pages: readonly { candidate: Candidate; waitsOn: string }[]): Promise<void> {
  const rows = pages.map(({ candidate, waitsOn }) => ({
    run_id: candidate.runId,
    page_id: candidate.page.id,
    waits_on: waitsOn,
    candidate,
  }));
  return upsertRows(trx, "deferred_pages", ["run_id", "page_id"], rows);
}

export async function dropDeferred(db: Db, candidates: readonly Candidate[]): Promise<void> {
  for (const runId of new Set(candidates.map((candidate) => candidate.runId))) {
    const pageIds = candidates.filter((candidate) => candidate.runId === runId).map(({ page }) => page.id);
    await db.deleteFrom("deferred_pages").where("run_id", "=", runId).where("page_id", "=", anyOf(pageIds)).execute();
  }
}

/** One deferred page of each run, without reading the others. */
export async function deferredRuns(db: Db): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (;;) {
    const row = await db
      .selectFrom("deferred_pages")
      .select("candidate")
      .where("run_id", ">", candidates.at(-1)?.runId ?? "")
      .orderBy("run_id")
      .limit(1)
      .executeTakeFirst();
    if (!row) return candidates;
    candidates.push(row.candidate);
  }
}

/** How many deferred pages each run has. */
export async function deferredCounts(db: Db): Promise<Map<string, number>> {
  const rows = await db
    .selectFrom("deferred_pages")
    .select(["run_id", sql<number>`count(*)::int`.as("pages")])
    .groupBy("run_id")
    .execute();
  return new Map(rows.map(({ run_id, pages }) => [run_id, pages]));
}

export async function hasUnanswered(db: Db): Promise<boolean> {
  return !!(await db.selectFrom("batch_requests").select("id").where("answer", "is", null).limit(1).executeTakeFirst());
}

export async function hasReported(db: Db): Promise<boolean> {
  return (await sql`select 1 from batch_documents where reported limit 1`.execute(db)).rows.length > 0;
}

/** The next few requests after `after` that have their answer, with the pages that wait for them. */
export async function readyPages(db: Db, after: string, requestCount: number) {
  const { rows: requests } = await sql<{ id: string }>`select id from batch_requests
    where id > ${after} and answer is not null and exists (select from deferred_pages where waits_on = id)
    order by id limit ${requestCount}`.execute(db);
  const last = requests.at(-1)?.id;
  if (last === undefined) return undefined;
  const rows = await db
    .selectFrom("deferred_pages")
    .select("candidate")
    .where("waits_on", "=", anyOf(requests.map(({ id }) => id)))
    .execute();
  return { last, candidates: rows.map(({ candidate }) => candidate) };
}

/** Providers keep their results no longer. */
const KEEP_DAYS = 30;

/** Drops the answers that no deferred page may need: those that were reported, and those that no run came for. */
export function dropFinished(db: Db, now: Date): Promise<void> {
  const before = new Date(now.getTime() - KEEP_DAYS * DAY_MS);
  return db.transaction().execute(async (trx) => {
    await sql`delete from batch_documents as document using batch_requests as request
      where request.id = request_id and answer is not null and (reported or not_before < ${before})
        and not exists (select from deferred_pages where page_id = document.page_id)`.execute(trx);
    const { rows } = await sql<{ id: string }>`select id from batch_requests
      except select request_id from batch_documents except select waits_on from deferred_pages`.execute(trx);
    await dropRequests(
      trx,
      rows.map(({ id }) => id),
    );
  });
}

/**
 * For a one-off run that finds itself alone: it takes over the answers that dead runs were waiting for. Otherwise
 * such a run could be given them first, and the live one would report as unchanged what nobody has seen.
 */
export async function forgetClosedRuns(db: Db): Promise<void> {
  await sql`delete from deferred_pages where run_id in (select id from runs where closed_at is not null)`.execute(db);
}

/** The snapshots and configurations that deferred pages and their requests need, as a query of one column. */
export function deferredContents() {
  return sql`(select candidate ->> 'snapshotHash' from deferred_pages
    union select candidate -> 'run' ->> 'configHash' from deferred_pages
    union select question -> 'context' ->> 'configHash' from batch_requests)`;
}
