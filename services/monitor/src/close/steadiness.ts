import type { ServiceDeps } from "@vigie/bus";
import { describeError, within } from "@vigie/runtime";
import { sql } from "kysely";

export const CONSUMER = "monitor";
const WORKERS = ["extractor", "fetcher"];
const PROBE_TIMEOUT_MS = 10_000;

export interface Outage {
  part: "bus" | "database";
  since: Date;
  error: string;
}

/** What this process knows of the bus and the store, kept in memory since either may be what is down. */
export class Steadiness {
  readonly #deps: ServiceDeps;
  readonly #outages = new Map<Outage["part"], Outage>();
  #steadySince: Date;
  #queuedAt = 0;

  constructor(deps: ServiceDeps) {
    this.#deps = deps;
    // Whatever stopped the monitor may have stopped the other services too.
    this.#steadySince = deps.clock();
  }

  get outages(): Outage[] {
    return [...this.#outages.values()];
  }

  /** How long both have been up. */
  steadySeconds(): number {
    const now = this.#deps.clock();
    // A clock that was set back would otherwise put off every judgement until it had caught up.
    if (this.#outages.size > 0 || now < this.#steadySince) this.#steadySince = now;
    return (now.getTime() - this.#steadySince.getTime()) / 1000;
  }

  /** Whether every event published so far has been tallied, by this replica or another. */
  async hasCaughtUp(): Promise<boolean> {
    const backlog = await this.#attempt("bus", this.#deps.bus.backlog(CONSUMER));
    return backlog !== undefined && backlog.waiting + backlog.inHand === 0;
  }

  /** Notes whether work is waiting for a busy service. Call it while an earlier run is seen to be moving. */
  async noteQueues(): Promise<void> {
    for (const name of WORKERS) {
      if ((await this.#deps.bus.backlog(name)).waiting > 0) this.#queuedAt = this.#deps.clock().getTime();
    }
  }

  secondsSinceQueued(): number {
    return (this.#deps.clock().getTime() - this.#queuedAt) / 1000;
  }

  async probe(): Promise<void> {
    const { bus, db } = this.#deps;
    await Promise.all([this.#attempt("bus", bus.ping()), this.#attempt("database", sql`select 1`.execute(db))]);
  }

  async #attempt<Result>(part: Outage["part"], call: Promise<Result>): Promise<Result | undefined> {
    try {
      const result = await within(PROBE_TIMEOUT_MS, call);
      if (this.#outages.delete(part)) {
        this.#steadySince = this.#deps.clock();
        this.#deps.log.info(`the ${part} answers again`);
      }
      return result;
    } catch (error) {
      if (!this.#outages.has(part)) this.#deps.log.warn({ error: describeError(error) }, `the ${part} is down`);
      const since = this.#outages.get(part)?.since ?? this.#deps.clock();
      this.#outages.set(part, { part, since, error: describeError(error) });
      return undefined;
    }
  }
}
