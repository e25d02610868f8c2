import type { ServiceDeps } from "@vigie/bus";
import { alertSettings, type VigieEvent } from "@vigie/contracts";
import { backoffMs, DAY_MS, within } from "@vigie/runtime";
import { anyOf, type Db, type Row, throughOutage } from "@vigie/store";
import { sql } from "kysely";
import { ChannelError } from "../channels/channel-error.ts";
import { type Channel, pingHeartbeat, sendMessage } from "../channels/channels.ts";
import type { Message } from "../messages/message.ts";
import { type Moment, momentOf } from "../moment.ts";

type OutboxRow = Row<"outbox">;

/** Longer than any one send. A row whose process died is taken up again after it. */
const LEASE_MS = 60_000;
const HEARTBEAT_LIFE_MS = 3_600_000;
const PARKED_DAYS = 7;
const PUBLISH_TIMEOUT_MS = 3000;

const among = (rows: readonly OutboxRow[]) => sql<boolean>`seq::text = ${anyOf(rows.map(({ seq }) => `${seq}`))}`;
const leaseFrom = (now: Date) => ({ leased_until: new Date(now.getTime() + LEASE_MS) });

/** Takes all of a channel's rows as soon as one is due, so that a recovery cannot overtake its alarm. */
async function claim(db: Db, channel: Channel, now: Date): Promise<OutboxRow[]> {
  const rows = await db
    .updateTable("outbox")
    .set(leaseFrom(now))
    .where("channel", "=", channel)
    .where(sql<boolean>`coalesce(leased_until <= ${now}, true)`)
    .where(sql<boolean>`exists (select from outbox where channel = ${channel} and coalesce(retry_at <= ${now}, true))`)
    .returningAll()
    .execute();
  return rows.sort((a, b) => a.seq - b.seq);
}

/**
 * Sends what is due on one channel, oldest first. A row is deleted after its delivery, so a crash in between repeats
 * a message instead of losing it.
 */
export async function deliverDue(deps: ServiceDeps, channel: Channel, stopping: AbortSignal): Promise<void> {
  const { db, clock, log } = deps;
  const stored = (query: { execute(): Promise<unknown> }) => throughOutage(() => query.execute(), log, stopping);
  const update = (rows: OutboxRow[]) => db.updateTable("outbox").where(among(rows));
  const waiting = await claim(db, channel, clock());
  if (waiting.length === 0) return;
  const { config, env } = await momentOf(deps);
  if (channel !== "bus" && alertSettings(config)[channel] === undefined) return park(db, waiting, clock());
  for (let row = waiting.shift(); row; row = waiting.shift()) {
    const error = await send(deps, row, { config, env, now: clock() });
    if (!error) await stored(db.deleteFrom("outbox").where(among([row])));
    else {
      // When the channel itself is down, the messages behind this one would only wait for the same error.
      const failed = [row, ...(error.isRefusal ? [] : waiting.splice(0))];
      const failure = {
        failures: sql<number>`failures + 1`,
        last_error: error.message,
        retry_at: new Date(clock().getTime() + backoffMs(Math.min(...failed.map(({ failures }) => failures)) + 1)),
        leased_until: null,
      };
      log.warn({ runId: row.run_id, channel, error: error.message }, "not delivered; it will be tried again");
      await stored(update(failed).set(failure));
    }
    if (waiting.length > 0) await stored(update(waiting).set(leaseFrom(clock())));
  }
}

/** The channel was removed, or this process has another configuration than the one that will deliver them. */
async function park(db: Db, rows: OutboxRow[], now: Date): Promise<void> {
  const tooOld = new Date(now.getTime() - PARKED_DAYS * DAY_MS);
  await db.deleteFrom("outbox").where(among(rows)).where("created_at", "<", tooOld).execute();
  const parked = { retry_at: new Date(now.getTime() + LEASE_MS), last_error: null, leased_until: null };
  await db.updateTable("outbox").set(parked).where(among(rows)).execute();
}

async function send(deps: ServiceDeps, row: OutboxRow, moment: Moment): Promise<ChannelError | undefined> {
  const { config, env, now } = moment;
  const { channel, run_id: runId, payload } = row;
  try {
    if (channel === "bus") await within(PUBLISH_TIMEOUT_MS, deps.bus.publish(payload as VigieEvent));
    else if (channel !== "heartbeat") {
      const warning = await sendMessage(channel, payload as Message, config, env);
      deps.log[warning ? "warn" : "info"]({ runId, channel, warning }, "message delivered");
    } else if (now.getTime() - row.created_at.getTime() < HEARTBEAT_LIFE_MS) await pingHeartbeat(config, env);
    return undefined;
  } catch (error) {
    return ChannelError.from(error, env);
  }
}
