import {
  clip,
  type EventOf,
  type EventType,
  eventSchema,
  pageRefSchema,
  runIdSchema,
  type VigieEvent,
} from "@vigie/contracts";
import { type Clock, describeError, type Logger } from "@vigie/runtime";
import { type Db, throughOutage } from "@vigie/store";
import { ExponentialBackoff, handleWhen, retry } from "cockatiel";
import pLimit from "p-limit";
import { z } from "zod";
import type { ConsumerOptions } from "./bus.ts";
import { clearStrikes, type ProblemMessage, setAside, setStrikes, strikesOf } from "./problem-messages.ts";

export interface BusDeps {
  db: Db;
  clock: Clock;
  log: Logger;
}

export interface Message {
  id: string;
  /** JSON from the wire, or an event that this process validated itself. */
  payload: string | VigieEvent;
  deliveryCount: number;
  occupy(slots: number): void;
}

/**
 * A message that kills the process takes the others in hand with it, and they all come back together. From this
 * delivery on a message is a suspect: suspects are handled one at a time, and each death meanwhile is a strike.
 */
const SUSPECT_DELIVERY = 4;
/**
 * Beside other work a strike proves little: the other work may be the cause, or keep the suspect waiting for long
 * enough to meet any kill. Past these, it is handled with nothing else under way, which is too slow for every suspect.
 */
const STRIKES_IN_COMPANY = 2;
const MAX_STRIKES = STRIKES_IN_COMPANY + 3;

const salvageSchema = z.object({
  runId: runIdSchema,
  page: pageRefSchema.optional().catch(undefined),
  source: z.string().optional().catch(undefined),
});

export function decode(payload: Message["payload"]): { event: VigieEvent } | { value: unknown; problem: string } {
  if (typeof payload !== "string") return { event: payload };
  try {
    const value: unknown = JSON.parse(payload);
    const parsed = eventSchema.safeParse(value);
    return parsed.success ? { event: parsed.data } : { value, problem: z.prettifyError(parsed.error) };
  } catch (error) {
    return { value: payload, problem: describeError(error) };
  }
}

/** What both buses do with a message. It resolves to whether the message is finished with and may be acknowledged. */
export function deliverer<Type extends EventType>(
  consumer: ConsumerOptions<Type>,
  { db, clock, log }: BusDeps,
  stopping: AbortSignal,
): (message: Message) => Promise<boolean> {
  const suspects = pLimit(1);
  const company = new Set<Promise<void>>();
  let solitude: Promise<unknown> | undefined;
  const stored = <Result>(work: () => Promise<Result>) => throughOutage(work, log, stopping);
  const thrice = retry(
    handleWhen(() => !stopping.aborted),
    { maxAttempts: 2, backoff: new ExponentialBackoff({ initialDelay: 200 }) },
  );

  const described = ({ id, payload }: Message): ProblemMessage => ({
    consumer: consumer.name,
    id,
    payload: typeof payload === "string" ? payload : JSON.stringify(payload),
  });

  async function giveUp(message: Message, value: unknown, why: string) {
    const reason = clip(why, 500);
    const about = salvageSchema.safeParse(value).data;
    log.error({ runId: about?.runId, pageId: about?.page?.id, messageId: message.id, reason }, "message set aside");
    await stored(() => setAside(db, described(message), reason, clock()));
    if (about) await stored(async () => consumer.abandon?.({ ...about, reason }));
  }

  async function handle(message: Message, event: VigieEvent) {
    let tries = 0;
    const once = () =>
      consumer.handle(event as EventOf<Type>, {
        redelivered: message.deliveryCount > 1 || tries++ > 0,
        occupy: message.occupy,
        stopping,
      });
    try {
      await thrice.execute(() => stored(once));
    } catch (error) {
      if (stopping.aborted) throw error;
      await giveUp(message, event, `the ${consumer.name} failed on it three times: ${describeError(error)}`);
    }
  }

  async function handleInCompany(message: Message, event: VigieEvent) {
    while (solitude) await solitude;
    const handled = handle(message, event);
    company.add(handled);
    await handled.finally(() => company.delete(handled));
  }

  async function handleUnderStrike(message: Message, event: VigieEvent, strikes: number) {
    stopping.throwIfAborted();
    await stored(() => setStrikes(db, described(message), strikes, clock()));
    try {
      await handle(message, event);
    } finally {
      await stored(() => clearStrikes(db, described(message)));
    }
  }

  async function handleSuspect(message: Message, event: VigieEvent) {
    stopping.throwIfAborted();
    const strikes = await stored(() => strikesOf(db, described(message)));
    if (strikes >= MAX_STRIKES) return giveUp(message, event, `the ${consumer.name} died each time it handled this`);
    if (strikes < STRIKES_IN_COMPANY) return handleUnderStrike(message, event, strikes + 1);
    const handled = Promise.allSettled(company).then(() => handleUnderStrike(message, event, strikes + 1));
    solitude = Promise.allSettled([handled]).then(() => {
      solitude = undefined;
    });
    await solitude;
    return handled;
  }

  return async (message) => {
    const decoded = decode(message.payload);
    try {
      if ("problem" in decoded) await giveUp(message, decoded.value, `not a valid event: ${decoded.problem}`);
      else if (message.deliveryCount < SUSPECT_DELIVERY) await handleInCompany(message, decoded.event);
      else await suspects(() => handleSuspect(message, decoded.event));
      return true;
    } catch (error) {
      if (stopping.aborted) return false;
      throw error;
    }
  };
}

/** The deliveries under way in one consumer. One that throws is the death of the consumer. */
export class InHand {
  readonly #work = new Set<Promise<void>>();
  readonly #onDeath: () => void;
  #death: { error: unknown } | undefined;

  constructor(onDeath: () => void) {
    this.#onDeath = onDeath;
  }

  get size(): number {
    return this.#work.size;
  }

  add(work: Promise<unknown>): void {
    const tracked = work
      .catch((error: unknown) => {
        this.#death ??= { error };
        this.#onDeath();
      })
      .then(() => void this.#work.delete(tracked));
    this.#work.add(tracked);
  }

  throwIfDead(): void {
    if (this.#death) throw this.#death.error;
  }

  async drain(): Promise<void> {
    while (this.#work.size > 0) await Promise.all(this.#work);
  }
}
