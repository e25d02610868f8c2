import type { PageCounts, RunRequest, RunScope, RunSummary } from "@vigie/contracts";
import { sql } from "kysely";
import type { Db } from "../database.ts";
import type { Row } from "../rows.ts";

export interface Run {
  id: string;
  /** Absent, like `trigger`, until the run's request or start has been tallied. */
  scope?: RunScope;
  trigger?: RunRequest["trigger"];
  replayOf?: string;
  dryRun: boolean;
  /** The time of its earliest event. */
  openedAt: Date;
  /** Absent until a fetcher has answered. */
  startedAt?: Date;
  lastEventAt: Date;
  closedAt?: Date;
  sourcesExpected?: number;
  sourcesFetched: number;
  /** Announced by the sources fetched so far. */
  pagesExpected: number;
  /** Pages that have an outcome so far. */
  pages: PageCounts;
  sentToModel: number;
  records: RunSummary["records"];
  costUsd: number;
  savedUsd: number;
  /** Why the run could not be planned. */
  problem?: string;
  /** Present once it is closed. */
  summary?: RunSummary;
}

export function runOfRow(row: Row<"runs">): Run {
  const { read, skipped, failed, unread, unreachable, lost } = row;
  const total = read + skipped + failed + unread + unreachable + lost;
  return {
    id: row.id,
    scope: row.scope ?? undefined,
    trigger: row.trigger ?? undefined,
    replayOf: row.replay_of ?? undefined,
    dryRun: row.dry_run,
    openedAt: row.opened_at,
    startedAt: row.started_at ?? undefined,
    lastEventAt: row.last_event_at,
    closedAt: row.closed_at ?? undefined,
    sourcesExpected: row.sources_expected ?? undefined,
    sourcesFetched: row.sources_fetched,
    pagesExpected: row.pages_expected,
    pages: { total, read, skipped, failed, unread, unreachable, lost },
    sentToModel: row.read_by_model + failed + unread,
    records: { created: row.created, updated: row.updated },
    costUsd: row.cost_usd,
    savedUsd: row.saved_usd,
    problem: row.problem ?? undefined,
    summary: row.summary ?? undefined,
  };
}

export async function getRun(db: Db, runId: string): Promise<Run | undefined> {
  const row = await db.selectFrom("runs").selectAll().where("id", "=", runId).executeTakeFirst();
  return row && runOfRow(row);
}

export function newestRuns(db: Db) {
  return db.selectFrom("runs").selectAll().orderBy("opened_at", "desc").orderBy("id", "desc");
}

/** Newest first. `before` is the id of the last run of the previous page. */
export async function listRuns(db: Db, { limit, before }: { limit: number; before?: string }): Promise<Run[]> {
  let query = newestRuns(db).limit(limit);
  if (before !== undefined) {
    query = query.where(sql<boolean>`(opened_at, id) < (select opened_at, id from runs where id = ${before})`);
  }
  return (await query.execute()).map(runOfRow);
}
