import type { Consumer, ConsumerMessages, JsMsg } from "@nats-io/jetstream";
import type { EventType } from "@vigie/contracts";
import { describeError, inBackground, pause, type Running } from "@vigie/runtime";
import type { ConsumerOptions } from "./bus.ts";
import { type BusDeps, deliverer, InHand } from "./deliver.ts";
import { Slots } from "./slots.ts";

export interface Subscription {
  consumer: Consumer;
  ackWaitMs: number;
  /** Waits until the server is back, and creates the stream and the consumer again if it lost them. */
  restore(signal: AbortSignal): Promise<unknown>;
  isClosed(): boolean;
}

const PULL_MS = 4000;

/** Pulls only as many messages as there are free slots: a prefetching replica would hoard slow work. */
export function pullMessages<Type extends EventType>(
  options: ConsumerOptions<Type>,
  subscription: Subscription,
  deps: BusDeps,
): Running {
  return inBackground(async (stopping) => {
    const slots = new Slots(options.slots);
    const inHand = new InHand(() => slots.wake());
    const deliver = deliverer(options, deps, stopping);
    const held = new Map<number, JsMsg>();
    const pulls = new Set<ConsumerMessages>();

    async function work(message: JsMsg) {
      // After a server restart, a message can come again while it is still in hand.
      const repeated = held.has(message.seq);
      if (stopping.aborted && !repeated) return message.nak();
      held.set(message.seq, message);
      if (repeated) return;
      try {
        const id = message.headers?.get("Nats-Msg-Id") || `sequence ${message.seq}`;
        const { deliveryCount } = message.info;
        const done = await slots.during((occupy) => deliver({ id, payload: message.string(), deliveryCount, occupy }));
        if (done) held.get(message.seq)?.ack();
        else held.get(message.seq)?.nak();
      } finally {
        held.delete(message.seq);
      }
    }

    async function pull(count: number) {
      const reserve = slots.take(count);
      let messages: ConsumerMessages | undefined;
      try {
        messages = await subscription.consumer.fetch({ max_messages: count, expires: PULL_MS });
        pulls.add(messages);
        if (stopping.aborted) messages.stop();
        let left = count;
        for await (const message of messages) {
          inHand.add(work(message));
          reserve(--left);
        }
      } catch (error) {
        if (subscription.isClosed()) throw error;
        deps.log.debug({ consumer: options.name, error: describeError(error) }, "pull failed");
        await pause(250, stopping);
        await subscription.restore(stopping);
      } finally {
        if (messages) pulls.delete(messages);
        reserve(0);
      }
    }

    const heartbeat = setInterval(() => {
      if (subscription.isClosed()) return slots.wake();
      for (const message of held.values()) message.working();
    }, subscription.ackWaitMs / 4);
    stopping.addEventListener("abort", () => {
      // Before any handler gives its message back, or the server would send it straight here again.
      for (const messages of pulls) messages.stop();
      slots.wake();
    });
    try {
      while (!stopping.aborted) {
        inHand.throwIfDead();
        if (subscription.isClosed()) throw new Error(`the connection to NATS was closed under the ${options.name}`);
        if (slots.free >= 1) inHand.add(pull(Math.floor(slots.free)));
        await slots.changed();
      }
      await inHand.drain();
    } finally {
      clearInterval(heartbeat);
    }
  });
}
