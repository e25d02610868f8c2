/** A turn further off than this is not handed out yet, so none is lost with a replica or outlives a slowdown. */
export const TURN_HORIZON_MS = 2000;

/** A replica's own pace at a provider. It has no limit until a 429, slows with each, and speeds up again by itself. */
export interface Throttle {
  /** When the next call may start. */
  nextTurn(): number;
  /** Takes that turn, and returns its time. */
  takeTurn(now: number): number;
  started(now: number): void;
  answered(): void;
  /** `fresh`: the call started after the last slowdown, so it is no echo of a burst that was already acted on. */
  refused(now: number, fresh: boolean): void;
}

/** `unitMs` is the time over which the present rate is measured. The allowed rate doubles every ten of them. */
export function createThrottle(unitMs: number): Throttle {
  let allowed = { perUnit: Infinity, at: 0 };
  let started = { perUnit: 0, at: 0 };
  let floor = 0;
  let next = 0;
  const allowedAt = (now: number) => allowed.perUnit * 2 ** (Math.max(0, now - allowed.at) / (10 * unitMs));
  const startedAt = (now: number) => started.perUnit * Math.exp(Math.min(0, started.at - now) / unitMs);

  return {
    nextTurn: () => next,
    takeTurn(now) {
      const turn = Math.max(now, next);
      next = turn + unitMs / allowedAt(now);
      return turn;
    },
    started(now) {
      started = { perUnit: startedAt(now) + 1, at: now };
    },
    answered() {
      allowed.perUnit *= 1.015;
    },
    refused(now, fresh) {
      const present = Math.max(1, startedAt(now));
      // An allowance far above what is being sent no longer holds anything back: start again from what is sent.
      const from = allowedAt(now) > 4 * present ? present : allowedAt(now);
      if (fresh) floor = Math.max(from / 4, 1 / 60);
      allowed = { perUnit: Math.max(from * 0.8, floor), at: now };
    },
  };
}
