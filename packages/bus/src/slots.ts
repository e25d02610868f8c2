import { setImmediate } from "node:timers/promises";

/** Counts what a consumer holds, and wakes its loop when there may be room for more. */
export class Slots {
  #taken = 0;
  #wake = () => {};
  #woken = this.#nextWake();
  readonly #limit: () => number;

  constructor(limit: () => number) {
    this.#limit = limit;
  }

  get free(): number {
    // Sums of fractions drift, and a slot that is all but free would never be used.
    return Math.round((this.#limit() - this.#taken) * 1e6) / 1e6;
  }

  /** Takes `count` slots, and returns a function that sets how many of them are still held. */
  take(count: number): (held: number) => void {
    let current = count;
    this.#taken += count;
    return (held) => {
      this.#taken += held - current;
      if (held < current) this.wake();
      current = held;
    };
  }

  /** Holds a slot for `work`, which may change how much of it it takes. Work that it left behind no longer can. */
  async during<Result>(work: (occupy: (held: number) => void) => Promise<Result>): Promise<Result> {
    let occupy = this.take(1);
    try {
      return await work((held) => occupy(held));
    } finally {
      occupy(0);
      occupy = () => {};
    }
  }

  wake(): void {
    this.#wake();
  }

  /** Resolves once woken since the last call, and a turn later, so that slots freed together are refilled together. */
  async changed(): Promise<void> {
    await this.#woken;
    await setImmediate();
    this.#woken = this.#nextWake();
  }

  #nextWake(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }
}
