import { monthSpend } from "@vigie/llm";
import { hasCurrentRecord } from "@vigie/records";
import { dayOf, daysBetween } from "@vigie/runtime";
import { type Db, runOfRow } from "@vigie/store";
import { sql } from "kysely";
import {
  type AttemptTally,
  ENOUGH_SOURCES,
  type Evidence,
  type ProblemTally,
  type SourceTally,
  STUCK_RUNS,
  type StuckPages,
} from "../judge/evidence.ts";
import { MAX_PROOFS } from "../judge/judge-run.ts";
import type { Moment } from "../moment.ts";
import type { RunRow } from "../tally/counts.ts";

/** The database does the grouping, so that a run of any size is judged on a few rows for each source. */
export async function gatherEvidence(trx: Db, row: RunRow, moment: Moment): Promise<Evidence> {
  const run = runOfRow(row);
  const sources = await sourceTallies(trx, run.id);
  const providers = moment.config.providers.map(({ name }) => name);
  return {
    run,
    sources,
    attempts: run.sentToModel > 0 ? await attemptTallies(trx, run.id) : [],
    problems: run.pages.read + run.pages.skipped < run.pages.total ? await problemTallies(trx, run.id) : [],
    stuck: await stuckPages(trx, run.id),
    providers: providers.length > 0 ? providers : undefined,
    budget: await budgetOf(trx, moment),
    harvest: await harvestOf(trx, row, sources, moment),
  };
}

async function sourceTallies(trx: Db, runId: string): Promise<Map<string, SourceTally>> {
  const { rows } = await sql<SourceTally & { source: string }>`
    select source, count(*)::int as total, count(*) filter (where outcome in ('read', 'skipped'))::int as good,
      count(*) filter (where outcome = 'unreachable')::int as unreachable,
      count(*) filter (where outcome = 'lost')::int as lost, coalesce(sum(found), 0)::int as found
    from run_pages where run_id = ${runId} group by source order by source`.execute(trx);
  return new Map(rows.map(({ source, ...tally }) => [source, tally]));
}

async function attemptTallies(trx: Db, runId: string): Promise<AttemptTally[]> {
  const { rows } = await sql<AttemptTally>`
    select attempt->>'provider' as provider, attempt->>'result' as result, count(distinct page_id)::int as pages,
      sum((attempt->>'calls')::int)::int as calls, mode() within group (order by attempt->>'message') as message
    from run_pages, jsonb_array_elements(attempts) with ordinality as tried (attempt, place)
    where run_id = ${runId} group by 1, 2
    order by min(min(place)) over (partition by attempt->>'provider'), provider, pages desc`.execute(trx);
  return rows;
}

async function problemTallies(trx: Db, runId: string): Promise<ProblemTally[]> {
  const { rows } = await sql<ProblemTally>`
    select outcome, source, url, reason, pages from (
      select outcome, source, min(url) as url, reason, count(*)::int as pages,
        row_number() over (partition by outcome order by count(*) desc, source, reason) as rank
      from run_pages where run_id = ${runId} and outcome not in ('read', 'skipped') group by outcome, source, reason
    ) groups where rank <= ${MAX_PROOFS} order by rank, outcome`.execute(trx);
  return rows;
}

async function stuckPages(trx: Db, runId: string): Promise<StuckPages[]> {
  const { rows } = await sql<StuckPages>`
    select source, outcome, run_id = ${runId} as "inThisRun", min(url) as url, min(last_error) as reason,
      count(*)::int as pages, max(failure_streak) as runs, min(failing_since) as since
    from page_states where failure_streak >= ${STUCK_RUNS} group by 1, 2, 3 order by runs, source`.execute(trx);
  return rows;
}

async function budgetOf(trx: Db, { config, now }: Moment): Promise<Evidence["budget"]> {
  const { monthlyUsd } = config.budget;
  return monthlyUsd === undefined ? undefined : { monthlyUsd, spentUsd: await monthSpend(trx, now, config.timezone) };
}

async function harvestOf(trx: Db, run: RunRow, sources: Evidence["sources"], { config, now }: Moment) {
  const read = [...sources].flatMap(([source, tally]) => (tally.good > 0 ? [source] : []));
  if (read.length < ENOUGH_SOURCES) return undefined;
  const { timezone } = config;
  // A dry run saves nothing, so what it found counts too.
  const hasFound = run.dry_run && [...sources.values()].some(({ found }) => found > 0);
  return {
    sources: read.length,
    hasCurrentRecord: hasFound || (await hasCurrentRecord(trx, read, { now, timezone })),
    barrenDays: run.created + run.updated > 0 ? 0 : await barrenDaysSoFar(trx, timezone),
  };
}

/** From the first to the last day on which pages changed since a record was last created or revised. */
async function barrenDaysSoFar(trx: Db, timezone: string): Promise<number> {
  const { rows } = await sql<{ first: Date | null; last: Date | null }>`
    select min(opened_at) as first, max(opened_at) as last from runs
    where not dry_run and changed > 0 and opened_at > (
      select coalesce(max(opened_at), '-infinity') from runs where not dry_run and created + updated > 0)`.execute(trx);
  const { first, last } = rows[0] ?? {};
  return first && last ? daysBetween(dayOf(first, timezone), dayOf(last, timezone)) + 1 : 0;
}
