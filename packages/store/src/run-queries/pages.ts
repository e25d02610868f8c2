import { type Outcome, type PageResult, type RunReport, runSummarySchema } from "@vigie/contracts";
import { sql } from "kysely";
import type { Db } from "../database.ts";
import { getRun } from "./runs.ts";

function settledPages(db: Db, runId: string) {
  return db
    .selectFrom("run_pages")
    .select(["source", "url", "outcome", "reason", "notes", "found"])
    .where("run_id", "=", runId)
    .where("outcome", "is not", null)
    .$narrowType<{ outcome: Outcome }>()
    .orderBy("source")
    .orderBy(sql`left(url, 300)`)
    .orderBy("page_id");
}

export interface PageFilter {
  outcome?: Outcome;
  limit?: number;
  offset?: number;
}

/** The pages that have an outcome, by source and address. */
export function runPages(db: Db, runId: string, { outcome, limit, offset }: PageFilter = {}) {
  let query = settledPages(db, runId).select([
    "page_id as pageId",
    "by",
    "cause",
    "changes",
    "attempts",
    "created",
    "updated",
    "cost_usd as costUsd",
    "saved_usd as savedUsd",
    "snapshot_hash as snapshotHash",
    "preview_hash as previewHash",
    "time",
  ]);
  if (outcome !== undefined) query = query.where("outcome", "=", outcome);
  if (limit !== undefined) query = query.limit(limit);
  if (offset !== undefined) query = query.offset(offset);
  return query.execute();
}
export type RunPage = Awaited<ReturnType<typeof runPages>>[number];

/** Throws unless the run is closed. What was noted of a source as a whole goes with its first page. */
export async function runReport(db: Db, runId: string): Promise<RunReport> {
  const summary = (await getRun(db, runId))?.summary;
  if (!summary) throw new Error(`run ${runId} has no report yet`);
  const noted = await db
    .selectFrom("run_sources")
    .select(["source", "notes"])
    .where("run_id", "=", runId)
    .where(sql<boolean>`notes <> '[]'`)
    .execute();
  const sourceNotes = new Map(noted.map(({ source, notes }) => [source, notes]));
  const results = (await settledPages(db, runId).execute()).map(({ found, notes: own, ...page }): PageResult => {
    const notes = [...new Set([...(sourceNotes.get(page.source) ?? []), ...own])];
    sourceNotes.delete(page.source);
    return { ...page, ...(found !== null && { found }), ...(notes.length > 0 && { notes }) };
  });
  // jsonb sorts keys by length; parsing restores the documented order.
  return { ...runSummarySchema.parse(summary), results };
}
