import { alertSettings } from "@vigie/contracts";
import { listRecords } from "@vigie/records";
import { type Db, lockForTransaction } from "@vigie/store";
import { Cron } from "croner";
import { composeDigest, MAX_LISTED } from "../messages/compose.ts";
import type { Moment } from "../moment.ts";
import { enqueueMessage } from "../outbox/enqueue.ts";
import { markedSince, setMark } from "./marks.ts";

const SCHEDULES: Record<string, string> = { true: "0 8 * * *", daily: "0 8 * * *", weekly: "0 8 * * 1" };

/** One that was missed while the monitor was down is sent once. With nothing waiting, none is. */
export async function sendDigestIfDue(db: Db, moment: Moment): Promise<void> {
  const { config, now } = moment;
  const { timezone } = config;
  const schedule = SCHEDULES[`${alertSettings(config).digest}`];
  const isDue = async (on: Db) => {
    const since = await markedSince(on, "digest", schedule ?? "off", now);
    return schedule !== undefined && (new Cron(schedule, { timezone }).nextRun(since) as Date) <= now;
  };
  if (!(await isDue(db))) return;
  await db.transaction().execute(async (trx) => {
    await lockForTransaction(trx, "digest");
    if (!schedule || !(await isDue(trx))) return;
    await setMark(trx, { name: "digest", value: schedule, time: now });
    const waiting = await listRecords(trx, { needsReview: true, limit: MAX_LISTED, now, timezone });
    if (waiting.total > 0) await enqueueMessage(trx, composeDigest(waiting, moment), ["email"], now);
  });
}
