import type { Notice } from "@vigie/contracts";
import { nearingNotices } from "@vigie/records";
import { DAY_MS } from "@vigie/runtime";
import { type Db, upsertRows } from "@vigie/store";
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

const MARK = "notice ";
/** Longer than a notice looks ahead. */
const MARK_KEPT_MS = 30 * DAY_MS;

async function earlierChanges(trx: Db, now: Date): Promise<Notice[]> {
  const expired = new Date(now.getTime() - MARK_KEPT_MS);
  await trx.deleteFrom("monitor_marks").where("name", "like", `${MARK}%`).where("time", "<", expired).execute();
  const marks = await trx.selectFrom("monitor_marks").selectAll().where("name", "like", `${MARK}%`).execute();
  return nearingNotices(trx, new Map(marks.map(({ value, time }) => [value, time])), now);
}

/** What the run's pages changed and, for a full run, the earlier changes whose date has now come near. */
export async function noticesOfRun(trx: Db, run: RunRow, now: Date): Promise<Notice[]> {
  const all = [...(run.scope === "full" ? await earlierChanges(trx, now) : []), ...(await takeNotices(trx, run.id))];
  const told = [...new Set(all.map(({ recordId }) => recordId))];
  const marks = told.map((id) => ({ name: `${MARK}${id}` as const, value: id, time: now }));
  await upsertRows(trx, "monitor_marks", ["name"], marks);
  // An event that two pages list is reported by both.
  const distinct = new Map(all.map((notice) => [`${notice.start} ${notice.recordId} ${notice.change}`, notice]));
  return [...distinct.values()].sort((a, b) => a.start.localeCompare(b.start));
}
