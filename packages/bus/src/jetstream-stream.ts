import { AckPolicy, DeliverPolicy, JetStreamApiError, type JetStreamManager, StorageType } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import type { EventType } from "@vigie/contracts";
import { DAY_MS } from "@vigie/runtime";

export const STREAM = "VIGIE";

const STREAM_NOT_FOUND = 10059;
const CONSUMER_NOT_FOUND = 10014;

/** `vigie.page.read.<run id>`. NATS 2.9 allows one filter a consumer, and this shape filters by type or by run. */
export function subjectOf(type: EventType | undefined, runId = "*"): string {
  return `vigie.${type ?? "*.*"}.${runId}`;
}

async function orCreate(found: Promise<unknown>, missingCode: number, create: () => Promise<unknown>) {
  try {
    await found;
  } catch (error) {
    if (!(error instanceof JetStreamApiError) || error.code !== missingCode) throw error;
    await create();
  }
}

export function ensureStream(manager: JetStreamManager, replicas: number | undefined): Promise<void> {
  const resized = manager.streams.info(STREAM).then(async ({ config }) => {
    if (replicas && config.num_replicas !== replicas) await manager.streams.update(STREAM, { num_replicas: replicas });
  });
  return orCreate(resized, STREAM_NOT_FOUND, () =>
    manager.streams.add({
      name: STREAM,
      subjects: ["vigie.>"],
      storage: StorageType.File,
      num_replicas: replicas ?? 1,
      max_age: nanos(30 * DAY_MS),
      duplicate_window: nanos(120_000),
    }),
  );
}

export function ensureConsumer(
  manager: JetStreamManager,
  { name, type }: { name: string; type?: EventType },
  ackWaitMs: number,
): Promise<void> {
  const updated = manager.consumers.info(STREAM, name).then(async ({ config }) => {
    if (config.ack_wait !== nanos(ackWaitMs))
      await manager.consumers.update(STREAM, name, { ack_wait: nanos(ackWaitMs) });
  });
  return orCreate(updated, CONSUMER_NOT_FOUND, () =>
    manager.consumers.add(STREAM, {
      durable_name: name,
      filter_subject: subjectOf(type),
      deliver_policy: DeliverPolicy.All,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ackWaitMs),
      // Each replica bounds what it holds, and giving up is decided here, where the page can be given an outcome.
      max_ack_pending: -1,
      max_deliver: -1,
      max_waiting: 10_000,
    }),
  );
}
