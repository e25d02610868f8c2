import type { Notice } from "@vigie/contracts";
import { nearingNotices } from "@vigie/records";
import type { Db } from "@vigie/store";
import { sql } from "kysely";
import type { RunRow } from "../tally/counts.ts";

/** Each notice goes into one message, however often its run is judged. */
export async function takeNotices(trx: Db, runId: string): Promise<Notice[]> {
  const { rows } = await sql<{ notices: Notice[] }>`
    update run_pages set notices = null from run_pages pending
    where pending.run_id = ${runId} and pending.notices is not null
      and (run_pages.run_id, run_pages.page_id) = (pending.run_id, pending.page_id)
    returning pending.notices`.execute(trx);
  return rows.flatMap((row) => row.notices);
}

async function previousClosure(trx: Db, runId: string): Promise<Date> {
  const previous = await trx
    .selectFrom("runs")
    .select((eb) => eb.fn.max("closed_at").as("closedAt"))
    .where("scope", "=", "full")
    .where("dry_run", "=", false)
    .where("id", "!=", runId)
    .executeTakeFirst();
  return previous?.closedAt ?? new Date(0);
}

/** What the run's pages changed and, when a full run first closes, the earlier changes whose date has now come near. */
export async function noticesOfRun(trx: Db, run: RunRow, now: Date): Promise<Notice[]> {
  const looksAhead = run.scope === "full" && !run.closed_at;
  const nearing = looksAhead ? await nearingNotices(trx, await previousClosure(trx, run.id), now) : [];
  // An event that two pages list is reported by both.
  const all = [...nearing, ...(await takeNotices(trx, run.id))];
  const distinct = new Map(all.map((notice) => [`${notice.start} ${notice.recordId} ${notice.change}`, notice]));
  return [...distinct.values()].sort((a, b) => a.start.localeCompare(b.start));
}
