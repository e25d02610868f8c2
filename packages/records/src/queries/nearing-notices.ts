import type { Notice } from "@vigie/contracts";
import { addDays, DAY_MS } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { NOTICE_MS, waitingNotices } from "../reading/notices.ts";
import { EVENTS, type RecordState } from "../record.ts";

/**
 * A change that is read long before its event is not worth a message then. These are the ones that nobody has reviewed,
 * and whose date has come near between `since` and `now`.
 */
export async function nearingNotices(db: Db, since: Date, now: Date): Promise<Notice[]> {
  const from = new Date(Math.max(since.getTime() + NOTICE_MS, now.getTime()));
  const to = new Date(now.getTime() + NOTICE_MS);
  const rows = await db
    .selectFrom("records")
    .innerJoin("record_states", "record_states.id", "records.id")
    .select("state")
    .where("needs_review", "=", true)
    .where("status", "=", "published")
    .where("task", "=", EVENTS)
    .where("last_day", ">=", addDays(from.toISOString().slice(0, 10), -1))
    .where("sort_key", "<", new Date(to.getTime() + DAY_MS).toISOString())
    .execute();
  return rows.flatMap(({ state }) => waitingNotices(state as RecordState, { from, to }, now));
}
