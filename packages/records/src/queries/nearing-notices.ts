import type { Notice } from "@vigie/contracts";
import { DAY_MS } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { NOTICE_MS, waitingNotices } from "../reading/notices.ts";
import type { RecordState } from "../record.ts";
import { eventsAround } from "./agenda.ts";

/** A daily series has a new near date every day. */
const QUIET_MS = 7 * DAY_MS;

/**
 * A change that is read long before its event is not worth a message then. These are the ones that nobody has reviewed,
 * and whose date is now near. `toldAt` gives, by record, when the owner last heard of its near dates.
 */
export async function nearingNotices(db: Db, toldAt: ReadonlyMap<string, Date>, now: Date): Promise<Notice[]> {
  const to = new Date(now.getTime() + NOTICE_MS);
  const rows = await eventsAround(db, { from: now, to })
    .innerJoin("record_states", "record_states.id", "records.id")
    .select("state")
    .where("needs_review", "=", true)
    .where("status", "=", "published")
    .execute();
  return rows.flatMap(({ state }) => {
    const record = state as RecordState;
    const told = toldAt.get(record.id)?.getTime() ?? 0;
    if (now.getTime() - told < QUIET_MS) return [];
    return waitingNotices(record, { from: new Date(Math.max(told + NOTICE_MS, now.getTime())), to }, now);
  });
}
