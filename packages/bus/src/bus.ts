import type { EventOf, EventType, PageRef, VigieEvent } from "@vigie/contracts";
import type { Running } from "@vigie/runtime";

export interface Delivery {
  /** True when an earlier delivery of this message may have done part of the work. */
  redelivered: boolean;
  /** Changes how many of the consumer's slots this message takes, 1 at first. Lowering it lets more be pulled. */
  occupy(slots: number): void;
  /** Aborted when the consumer is asked to stop. A handler that then throws leaves its message to another replica. */
  stopping: AbortSignal;
}

/** What could be made out of a message that is being set aside. */
export interface Abandoned {
  runId: string;
  page?: PageRef;
  source?: string;
  reason: string;
}

export interface ConsumerOptions<Type extends EventType> {
  /** Replicas that give the same name share the messages. */
  name: string;
  /** Every type when absent. */
  type?: Type;
  /** How many messages to hold at once. No more are pulled, so that other replicas get the rest. */
  slots: () => number;
  /**
   * The message is acknowledged when this resolves, and may come again even so. It is called again for as long
   * as it fails by an outage of the store, and twice more after any other error; then the message is set aside.
   */
  handle(event: EventOf<Type>, delivery: Delivery): Promise<void>;
  /** Gives the work of a message that is set aside an outcome. */
  abandon?(message: Abandoned): Promise<void>;
}

export interface Backlog {
  /** Not yet delivered. */
  waiting: number;
  /** Delivered, not yet acknowledged. */
  inHand: number;
}

export interface Bus {
  /** Validates and stores an event, waiting out any outage. An id published shortly before is dropped. */
  publish(event: VigieEvent): Promise<void>;
  /** Resolves once messages published from then on are sure to reach the consumer. Their order is not kept. */
  consume<Type extends EventType>(options: ConsumerOptions<Type>): Promise<Running>;
  /** The retained events in the order of their publication, up to the moment of the call. */
  history(filter?: { runId?: string }): AsyncIterable<VigieEvent>;
  /** Throws while the bus is down. */
  backlog(consumerName: string): Promise<Backlog>;
  /** Throws while the bus is down. */
  ping(): Promise<void>;
  /** Drops events older than this. */
  retain(days: number): Promise<void>;
  close(): Promise<void>;
}
