import type { Db } from "@vigie/store";
import { sql } from "kysely";
import type { RunRow } from "../tally/counts.ts";

/** Judging a run again does not lengthen a streak, and an older run never overwrites a newer one. */
export async function updatePageStates(trx: Db, run: RunRow): Promise<void> {
  await sql`
    insert into page_states as state
      (page_id, source, url, run_id, run_at, outcome, failure_streak, failing_since, last_success_at, last_error)
    select page_id, source, url, run_id, ${run.opened_at}::timestamptz, outcome, (not good)::int,
      case when not good then time end, case when good then time end, case when not good then reason end
    from run_pages, lateral (select outcome in ('read', 'skipped') as good) judged
    where run_id = ${run.id} and not placeholder and outcome is not null
    on conflict (page_id) do update set
      run_id = excluded.run_id, run_at = excluded.run_at, outcome = excluded.outcome, last_error = excluded.last_error,
      last_success_at = coalesce(excluded.last_success_at, state.last_success_at),
      failing_since = case when excluded.failure_streak > 0 then least(state.failing_since, excluded.failing_since) end,
      failure_streak = case
        when excluded.failure_streak = 0 then 0
        when state.run_id = excluded.run_id then greatest(state.failure_streak, 1)
        else state.failure_streak + 1 end
    where state.run_at <= excluded.run_at or state.run_id = excluded.run_id`.execute(trx);
  if (run.scope === "replay" || !run.started_at || run.problem !== null) return;

  // A page that its source no longer lists, or whose source was removed, would otherwise stay stuck for ever.
  await sql`
    with sources as (
      select source, bool_or(outcome in ('read', 'skipped')) and not bool_or(placeholder) as listed
      from run_pages where run_id = ${run.id} group by source
    )
    delete from page_states
    where run_at < ${run.opened_at} and run_id <> ${run.id} and (
      source in (select source from sources where listed)
      or (${run.scope === "full"} and source not in (select source from sources)))`.execute(trx);
}
