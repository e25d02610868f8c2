import { pause } from "@vigie/runtime";
import {
  type BulkheadPolicy,
  bulkhead,
  CircuitState,
  ConsecutiveBreaker,
  circuitBreaker,
  handleWhenResult,
  isBrokenCircuitError,
} from "cockatiel";
import type { Failure, Reply } from "../calls/reply.ts";
import type { Provider } from "../providers/provider.ts";
import type { Timings } from "../types.ts";
import type { Turn } from "./shared-rate.ts";
import { createThrottle, TURN_HORIZON_MS } from "./throttle.ts";

/** Why a provider cannot be called just now. Waiting for it uses up no attempt. */
export type Obstacle =
  | { kind: "busy"; until: number; reason: string }
  /** `until` is the next trial, or the end of a long `Retry-After`. */
  | { kind: "down"; until: number; since: number; failure: Failure; onTrial?: boolean };

/** What a replica knows of one provider, whatever the run. Times are `Date.now()`, as in the breaker. */
export interface Lane {
  slots: BulkheadPolicy;
  obstacle(): Obstacle | undefined;
  /** The time at which this caller may start, within the next seconds. */
  takeTurn(): Promise<number | Obstacle>;
  /** Makes the call through the breaker, and learns from its reply. */
  call(send: () => Promise<Reply>): Promise<Reply | Obstacle>;
}

const FAILURES_TO_OPEN = 5;
const LONGEST_HOLD_MS = 3_600_000;
const PACED = "waiting its turn under the rate limit";

const isPassing = (failure?: Failure) => failure?.class === "transient" || failure?.class === "rate_limit";

/** A 429 for a call that left before the last slowdown. Thrown, it passes the breaker as neither success nor failure. */
class Echo {
  constructor(readonly reply: Reply) {}
}

export function createLane(provider: Provider, timings: Timings, sharedTurn?: () => Promise<Turn>): Lane {
  const breaker = circuitBreaker(
    handleWhenResult((reply) => isPassing((reply as Reply).failure)),
    { halfOpenAfter: timings.trialAfterMs, breaker: new ConsecutiveBreaker(FAILURES_TO_OPEN) },
  );
  const throttle = createThrottle(2 * timings.backoffMs);
  let trouble: { since: number; failure: Failure; slowdowns: number } | undefined;
  let [trialAt, heldUntil, sharedOpensAt, era] = [0, 0, 0, 0];
  breaker.onBreak(() => {
    trialAt = Date.now() + timings.trialAfterMs;
  });

  function obstacle(): Obstacle | undefined {
    const now = Date.now();
    if (trouble) {
      const down = { kind: "down", since: trouble.since, failure: trouble.failure } as const;
      if (breaker.state === CircuitState.HalfOpen) return { ...down, until: now, onTrial: true };
      const open = breaker.state === CircuitState.Open && now < trialAt;
      const longHold = now < heldUntil && heldUntil - trouble.since > timings.trialAfterMs;
      if (open || longHold) return { ...down, until: Math.max(open ? trialAt : 0, heldUntil) };
    }
    if (now < heldUntil) return { kind: "busy", until: heldUntil, reason: "it asked for a pause" };
    return undefined;
  }

  function learn(failure: Failure | undefined, echo: boolean): void {
    const now = Date.now();
    if (!failure || !isPassing(failure)) {
      trouble = undefined;
      throttle.answered();
      // One success restores service, even that of a call which was in flight when the breaker opened.
      if (breaker.state === CircuitState.Open) breaker.isolate().dispose();
      return;
    }
    trouble = { since: now, slowdowns: 0, ...trouble, failure };
    let holdMs = failure.retryAfterMs ?? 0;
    if (failure.class === "rate_limit") {
      throttle.refused(now, !echo);
      if (!echo) {
        era++;
        // With no word from the provider, a lone 429 only slows calls down. Repeated ones pause them, ever longer.
        const guessMs = Math.min(timings.backoffMs * (2 ** trouble.slowdowns++ - 1), timings.trialAfterMs);
        holdMs = failure.retryAfterMs ?? guessMs;
      }
    } else if (holdMs <= timings.trialAfterMs) {
      // A short wait after a passing fault concerns that request alone.
      return;
    }
    heldUntil = Math.max(heldUntil, now + Math.min(holdMs, LONGEST_HOLD_MS));
  }

  return {
    slots: bulkhead(provider.concurrency, Infinity),
    obstacle() {
      const opensAt = Math.max(throttle.nextTurn() - TURN_HORIZON_MS, sharedOpensAt);
      return obstacle() ?? (Date.now() < opensAt ? { kind: "busy", until: opensAt, reason: PACED } : undefined);
    },
    async takeTurn() {
      const now = Date.now();
      const opensAt = throttle.nextTurn() - TURN_HORIZON_MS;
      if (now < opensAt) return { kind: "busy", until: opensAt, reason: PACED };
      const own = throttle.takeTurn(now);
      if (!sharedTurn) return own;
      // A shared turn must be used on time, so this replica's own wait comes first.
      if (own > now) await pause(own - now);
      const shared = await sharedTurn();
      if (shared.granted) return shared.at;
      sharedOpensAt = shared.at;
      return { kind: "busy", until: shared.at, reason: PACED };
    },
    async call(send) {
      const found = obstacle();
      if (found) return found;
      const startedIn = era;
      try {
        return await breaker.execute(async () => {
          throttle.started(Date.now());
          const reply = await send();
          const echo =
            reply.failure?.class === "rate_limit" && startedIn !== era && breaker.state !== CircuitState.HalfOpen;
          learn(reply.failure, echo);
          if (echo) throw new Echo(reply);
          return reply;
        });
      } catch (error) {
        if (error instanceof Echo) return error.reply;
        if (isBrokenCircuitError(error)) return { kind: "busy", until: trialAt, reason: "its breaker is open" };
        throw error;
      }
    },
  };
}
