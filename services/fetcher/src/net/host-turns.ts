import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";

export interface Pace {
  perHost: number;
  /** The least time between the starts of two requests. */
  delayMs: number;
  signal?: AbortSignal;
}

/** Shares each host among the sources that are read from it. Hosts never wait for each other. */
export class HostTurns {
  private readonly busy = new Map<string, { limit: LimitFunction; users: number }>();
  /** On the monotonic clock, since these are short real waits and not times of day. */
  private readonly paces = new LRUCache<string, { lastStart: number; heldUntil: number }>({ max: 10_000 });

  private paceOf(host: string) {
    const pace = this.paces.get(host) ?? { lastStart: -Infinity, heldUntil: 0 };
    this.paces.set(host, pace);
    return pace;
  }

  /** Keeps every request from a host that asked for a rest. */
  hold(host: string, ms: number): void {
    const pace = this.paceOf(host);
    pace.heldUntil = Math.max(pace.heldUntil, performance.now() + ms);
  }

  /** `onWait` is called if the turn does not come at once. */
  async take<Result>(host: string, pace: Pace, onWait: () => void, work: () => Promise<Result>): Promise<Result> {
    const entry = this.busy.get(host) ?? { limit: pLimit(pace.perHost), users: 0 };
    this.busy.set(host, entry);
    if (++entry.users > entry.limit.concurrency) onWait();
    try {
      return await entry.limit(async () => {
        const times = this.paceOf(host);
        const waitMs = () => Math.max(times.heldUntil, times.lastStart + pace.delayMs) - performance.now();
        while (waitMs() > 0) {
          onWait();
          await sleep(waitMs(), undefined, { signal: pace.signal });
        }
        times.lastStart = performance.now();
        return work();
      });
    } finally {
      if (--entry.users === 0) this.busy.delete(host);
    }
  }
}
