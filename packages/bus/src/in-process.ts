import { type EventType, eventSchema, type VigieEvent } from "@vigie/contracts";
import { DAY_MS, grouped, inBackground, pause } from "@vigie/runtime";
import { throughOutage } from "@vigie/store";
import type { Bus } from "./bus.ts";
import { type BusDeps, deliverer, InHand } from "./deliver.ts";
import { appendEvents, dropEventsBefore, loggedEvents } from "./event-log.ts";
import { Slots } from "./slots.ts";

interface Queue {
  type: EventType | undefined;
  events: VigieEvent[];
  replicas: Set<{ slots: Slots; inHand: InHand }>;
}

/** Past this, a publisher waits for the consumer, which keeps memory flat however large the run. */
const MAX_WAITING = 1000;

/**
 * The bus of a single process. Events are logged to the store for replay, but queues live in memory: what a killed
 * process had not handled is not delivered again, and the next one closes its run as incomplete.
 */
export function inProcessBus(deps: BusDeps): Bus {
  const { db, clock, log } = deps;
  const queues = new Map<string, Queue>();
  const closing = new AbortController();

  const append = grouped(async (events: readonly VigieEvent[]) => {
    let tries = 0;
    const once = () => {
      tries += 1;
      return appendEvents(db, events);
    };
    const added = await throughOutage(once, log, closing.signal);
    // After an outage, an event found in the log may be this very call's: twice is better than never.
    return events.map((event) => added.delete(event.id) || tries > 1);
  });

  return {
    async publish(unchecked) {
      const event = eventSchema.parse(unchecked);
      const isNew = await append(event);
      if (!isNew) return;
      const interested = [...queues.values()].filter(({ type }) => type === undefined || type === event.type);
      for (const queue of interested) {
        queue.events.push(event);
        for (const { slots } of queue.replicas) slots.wake();
      }
      // A consumer of every type also publishes, and would wait for itself; only the work queues push back.
      for (const queue of interested) {
        while (queue.type && queue.events.length > MAX_WAITING && queue.replicas.size > 0) await pause(20);
      }
    },

    async consume(consumer) {
      const queue: Queue = queues.get(consumer.name) ?? { type: consumer.type, events: [], replicas: new Set() };
      queues.set(consumer.name, queue);
      return inBackground(async (stopping) => {
        const slots = new Slots(consumer.slots);
        const replica = { slots, inHand: new InHand(() => slots.wake()) };
        const deliver = deliverer(consumer, deps, stopping);
        queue.replicas.add(replica);
        stopping.addEventListener("abort", () => slots.wake());
        while (!stopping.aborted) {
          replica.inHand.throwIfDead();
          for (const event of queue.events.splice(0, Math.max(0, slots.free))) {
            const handled = slots.during(async (occupy) => {
              const done = await deliver({ id: event.id, payload: event, deliveryCount: 1, occupy });
              if (!done) queue.events.push(event);
            });
            replica.inHand.add(handled);
          }
          await slots.changed();
        }
        queue.replicas.delete(replica);
        await replica.inHand.drain();
        for (const other of queue.replicas) other.slots.wake();
      });
    },

    history: (filter) => loggedEvents(db, filter?.runId),

    async backlog(name) {
      const queue = queues.get(name);
      const inHand = [...(queue?.replicas ?? [])].reduce((sum, replica) => sum + replica.inHand.size, 0);
      return { waiting: queue?.events.length ?? 0, inHand };
    },

    ping: async () => closing.signal.throwIfAborted(),
    retain: (days) => dropEventsBefore(db, new Date(clock().getTime() - days * DAY_MS)),
    close: async () => closing.abort(new Error("the bus is closed")),
  };
}
