import { alertSettings, type RunSummary, type VigieEvent } from "@vigie/contracts";
import { type Db, insertRows } from "@vigie/store";
import type { AlertChannel } from "../channels/channels.ts";
import type { Message } from "../messages/message.ts";
import type { Moment } from "../moment.ts";

export async function enqueueMessage(trx: Db, message: Message, channels: AlertChannel[], now: Date, runId?: string) {
  const rows = channels.map((channel) => ({ channel, run_id: runId ?? null, payload: message, created_at: now }));
  await insertRows(trx, "outbox", rows).execute();
}

/** The monitor's own events go through the outbox too, so that a crash after the commit cannot lose them. */
export async function enqueueEvents(trx: Db, events: readonly VigieEvent[], now: Date): Promise<void> {
  if (events.length === 0) return;
  const rows = events.map((event) => ({
    channel: "bus" as const,
    run_id: event.runId,
    payload: event,
    created_at: now,
  }));
  await insertRows(trx, "outbox", rows).execute();
}

/** An earlier ping that never left is dropped: sent after a failed run, it would say that all is well. */
export async function replaceHeartbeat(trx: Db, { runId, verdict }: RunSummary, { config, now }: Moment) {
  if (alertSettings(config).heartbeat === undefined) return;
  await trx.deleteFrom("outbox").where("channel", "=", "heartbeat").execute();
  if (verdict === "failed") return;
  await insertRows(trx, "outbox", [{ channel: "heartbeat", run_id: runId, payload: {}, created_at: now }]).execute();
}

/** Cuts every backoff short: after a restart or a new run, the channel may well have been repaired. */
export async function retryAtOnce(db: Db): Promise<void> {
  await db.updateTable("outbox").set({ retry_at: null }).where("retry_at", "is not", null).execute();
}
