import type { Notice } from "@vigie/contracts";
import { addDays, DAY_MS } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { NOTICE_MS, waitingNotices } from "../reading/notices.ts";
import { EVENTS, type RecordState } from "../record.ts";

/** A daily series has a new near date every day. */
const QUIET_MS = 7 * DAY_MS;

/**
 * A change that is read long before its event is not worth a message then. These are the ones that nobody has reviewed,
 * and whose date is now near. `toldAt` gives, by record, when the owner last heard of its near dates.
 */
export async function nearingNotices(db: Db, toldAt: ReadonlyMap<string, Date>, now: Date): Promise<Notice[]> {
  const to = new Date(now.getTime() + NOTICE_MS);
  const rows = await db
    .selectFrom("records")
    .innerJoin("record_states", "record_states.id", "records.id")
    .select("state")
    .where("needs_review", "=", true)
    .where("status", "=", "published")
    .where("task", "=", EVENTS)
    .where("last_day", ">=", addDays(now.toISOString().slice(0, 10), -1))
    .where("sort_key", "<", new Date(to.getTime() + DAY_MS).toISOString())
    .execute();
  return rows.flatMap(({ state }) => {
    const record = state as RecordState;
    const told = toldAt.get(record.id)?.getTime() ?? 0;
    if (now.getTime() - told < QUIET_MS) return [];
    return waitingNotices(record, { from: new Date(Math.max(told + NOTICE_MS, now.getTime())), to }, now);
  });
}
