import { setTimeout as sleep } from "node:timers/promises";
import { AckPolicy, DeliverPolicy, JetStreamApiError, jetstream, jetstreamManager } from "@nats-io/jetstream";
import {
  AuthorizationError,
  connect,
  credsAuthenticator,
  InvalidArgumentError,
  type NodeConnectionOptions,
  nanos,
} from "@nats-io/transport-node";
import { eventSchema, UsageError } from "@vigie/contracts";
import { DAY_MS, persist } from "@vigie/runtime";
import type { Bus } from "./bus.ts";
import { type BusDeps, decode } from "./deliver.ts";
import { pullMessages } from "./jetstream-consume.ts";
import { ensureConsumer, ensureStream, STREAM, subjectOf } from "./jetstream-stream.ts";

export interface JetStreamOptions {
  /** One address, or several with commas between. `user:password@` or `token@` may precede the host. */
  url: string;
  /** The content of a `.creds` file. */
  credentials?: Uint8Array;
  replicas?: number;
  /** How long a dead replica's messages stay with it. */
  ackWaitMs?: number;
  /** Gives up waiting for the first connection. */
  signal?: AbortSignal;
}

function connectionOptions({ url, credentials }: JetStreamOptions): NodeConnectionOptions {
  const urls = url.split(",").map((part) => new URL(part.includes("://") ? part.trim() : `nats://${part.trim()}`));
  const [user, pass] = [urls[0]?.username ?? "", urls[0]?.password ?? ""].map(decodeURIComponent);
  return {
    servers: urls.map(({ host }) => host),
    ...(urls[0]?.protocol === "tls:" && { tls: {} }),
    ...(pass ? { user, pass } : user && { token: user }),
    ...(credentials && { authenticator: credsAuthenticator(credentials) }),
    name: "vigie",
    maxReconnectAttempts: -1,
    reconnectTimeWait: 500,
    pingInterval: 10_000,
    timeout: 5000,
    // Otherwise every request records a stack trace, which costs more than the request.
    noAsyncTraces: true,
  };
}

/** A refusal that waiting will not cure. */
function isRefusal(error: unknown): boolean {
  if (error instanceof JetStreamApiError) return error.status !== 503 && error.status !== 404;
  return error instanceof AuthorizationError || error instanceof InvalidArgumentError;
}

export async function jetStreamBus(options: JetStreamOptions, deps: BusDeps): Promise<Bus> {
  const { replicas, ackWaitMs = 15_000 } = options;
  let isClosed = () => false;
  const throughOutage = <Result>(work: () => Promise<Result>, signal?: AbortSignal) =>
    persist(work, { what: "NATS", log: deps.log, signal, isOutage: (error) => !isClosed() && !isRefusal(error) });

  const settings = connectionOptions(options);
  const connection = await throughOutage(() => connect(settings), options.signal).catch((error: unknown) => {
    if (!(error instanceof AuthorizationError)) throw error;
    throw new UsageError("NATS refused the credentials; check NATS_URL or NATS_CREDS");
  });
  isClosed = () => connection.isClosed();
  const client = jetstream(connection, { timeout: 3000 });
  const manager = await jetstreamManager(connection, { checkAPI: false, timeout: 3000 });
  try {
    if (!connection.info?.jetstream)
      throw new UsageError("This NATS server has JetStream off; start it with --jetstream");
    await throughOutage(() => ensureStream(manager, replicas), options.signal);
  } catch (error) {
    await connection.close();
    throw error;
  }

  return {
    async publish(unchecked) {
      const event = eventSchema.parse(unchecked);
      let tries = 0;
      await throughOutage(async () => {
        if (tries++ > 0) await ensureStream(manager, replicas);
        await client.publish(subjectOf(event.type, event.runId), JSON.stringify(event), { msgID: event.id });
      });
    },

    async consume(consumerOptions) {
      const restore = (signal?: AbortSignal) =>
        throughOutage(async () => {
          await ensureStream(manager, replicas);
          await ensureConsumer(manager, consumerOptions, ackWaitMs);
          return client.consumers.get(STREAM, consumerOptions.name);
        }, signal);
      return pullMessages(consumerOptions, { consumer: await restore(), ackWaitMs, restore, isClosed }, deps);
    },

    async *history(filter) {
      const lastSequence = (await throughOutage(() => manager.streams.info(STREAM))).state.last_seq;
      // A short-lived consumer for each slice, started from a sequence, is unharmed by a server restart in between.
      const slice = async (from: number) => {
        const { name, num_pending } = await manager.consumers.add(STREAM, {
          filter_subject: subjectOf(undefined, filter?.runId),
          deliver_policy: DeliverPolicy.StartSequence,
          opt_start_seq: from,
          ack_policy: AckPolicy.None,
          inactive_threshold: nanos(30_000),
          mem_storage: true,
          num_replicas: 1,
        });
        const messages = [];
        if (num_pending > 0) {
          const reader = await client.consumers.get(STREAM, name);
          const fetched = await reader.fetch({ max_messages: Math.min(num_pending, 1000), expires: 3000 });
          for await (const message of fetched) messages.push(message);
          if (messages.length === 0) throw new Error("NATS sent none of the events that it holds");
        }
        await manager.consumers.delete(STREAM, name);
        return messages;
      };
      for (let next = 1; next <= lastSequence; ) {
        const messages = await throughOutage(() => slice(next));
        for (const message of messages.filter(({ seq }) => seq <= lastSequence)) {
          const decoded = decode(message.string());
          // What is not an event was set aside, with its reason, by the consumers that it reached.
          if ("event" in decoded) yield decoded.event;
        }
        next = (messages.at(-1)?.seq ?? lastSequence) + 1;
      }
    },

    async backlog(name) {
      const info = await manager.consumers.info(STREAM, name);
      return { waiting: info.num_pending, inHand: info.num_ack_pending };
    },

    ping: async () => void (await manager.streams.info(STREAM)),
    retain: async (days) => void (await manager.streams.update(STREAM, { max_age: nanos(days * DAY_MS) })),

    async close() {
      if (connection.isClosed()) return;
      // Sends the last acknowledgements, unless the server is gone; their messages then simply come again.
      await Promise.race([Promise.allSettled([connection.flush()]), sleep(1000, undefined, { ref: false })]);
      await connection.close();
    },
  };
}
