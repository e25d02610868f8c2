import type { SourceConfig } from "@vigie/contracts";
import { spendBy } from "@vigie/llm";
import { lastEventDays } from "@vigie/records";
import { addDays, dayOf } from "@vigie/runtime";
import { type Db, json } from "@vigie/store";
import { sql } from "kysely";
import type { Visit } from "../context.ts";
import { OUTCOMES, type OutcomeCounts } from "../runs/outcomes.tsx";

export const COST_DAYS = 30;

const COUNTS = sql.join(
  OUTCOMES.map((outcome) => sql`count(*) filter (where outcome = ${sql.lit(outcome)})::integer as ${sql.ref(outcome)}`),
);

/** A source's pages as of its latest run. */
interface SourceState extends OutcomeCounts {
  source: string;
  lastSuccessAt: Date | null;
  failureStreak: number;
  lastError: string | null;
}

/** Sources that no run has reached are absent. Pages that a source no longer leads to are not counted. */
async function sourceStates(db: Db, keys: string[]): Promise<Map<string, SourceState>> {
  const { rows } = await sql<SourceState>`
    select wanted.source, latest.*, seen."lastSuccessAt"
    from jsonb_array_elements_text(${json(keys)}) as wanted(source),
    lateral (select max(run_at) as at, max(last_success_at) as "lastSuccessAt"
      from page_states where source = wanted.source) as seen,
    lateral (select ${COUNTS}, max(failure_streak) as "failureStreak", max(last_error) as "lastError"
      from page_states where source = wanted.source and run_at = seen.at) as latest
    where seen.at is not null`.execute(db);
  return new Map(rows.map((row) => [row.source, row]));
}

export async function describeSources({ db, now, config: { timezone } }: Visit, sources: SourceConfig[]) {
  const keys = sources.map((source) => source.key);
  const today = dayOf(now, timezone);
  const [states, lastDays, spend] = await Promise.all([
    sourceStates(db, keys),
    lastEventDays(db, keys),
    spendBy(db, { by: "source", from: addDays(today, 1 - COST_DAYS), to: addDays(today, 1), timezone }),
  ]);
  const costs = new Map(spend.map(({ key, costUsd }) => [key, costUsd]));
  return sources.map((source) => ({
    ...source,
    state: states.get(source.key),
    lastDay: source.task === "events" ? lastDays.get(source.key) : undefined,
    costUsd: costs.get(source.key) ?? 0,
  }));
}
export type Described = Awaited<ReturnType<typeof describeSources>>[number];

interface SourceRun extends OutcomeCounts {
  runId: string;
  openedAt: Date;
  /** Of a page that went wrong, or else of one that was read. */
  reason: string | null;
  created: number;
  costUsd: number;
}

/** What each real run made of a source, newest first. */
export async function sourceHistory(db: Db, key: string, limit: number, offset: number): Promise<SourceRun[]> {
  const { rows } = await sql<SourceRun>`
    select recent.id as "runId", recent.opened_at as "openedAt", pages.*
    from (select id, opened_at from runs,
        lateral (select from run_pages where run_id = runs.id and source = ${key} limit 1) as took_part
      where not dry_run order by opened_at desc, id desc limit ${limit} offset ${offset}) as recent,
    lateral (select ${COUNTS}, sum(created)::integer as created, sum(cost_usd) as "costUsd",
        coalesce(max(reason) filter (where outcome not in ('read', 'skipped')),
          max(reason) filter (where outcome = 'read'), max(reason)) as reason
      from run_pages where run_id = recent.id and source = ${key}) as pages
    order by recent.opened_at desc, recent.id desc`.execute(db);
  return rows;
}
