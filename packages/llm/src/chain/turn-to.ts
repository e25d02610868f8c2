import { ExponentialBackoff, fullJitterGenerator, handleWhenResult, type IBackoff, retry } from "cockatiel";
import { callOnce, type Step } from "./call-once.ts";
import type { Errand, Setback, Visit } from "./visit.ts";

/** A person waits for a probe, and wants to hear of a fault more than to have it ridden out. */
const maxCalls = ({ question }: Errand) => (question.work === "probe" ? 2 : 6);

function worthAnotherCall(errand: Errand, visit: Visit, setback: Setback): boolean {
  if (visit.calls >= maxCalls(errand)) return false;
  if (setback.class === "unusable")
    return errand.question.secondChance && !setback.tooLarge && visit.unusableAnswers < 2;
  return setback.class === "transient" || setback.class === "rate_limit";
}

/** What stands in the way, as far as this replica knows without asking the store. */
function inTheWay({ question }: Errand, { memory, lane }: Visit): Step<never> | undefined {
  const stop = memory.knownStop(question.prompt);
  return stop ? { kind: "barred", setback: stop } : lane.obstacle();
}

async function callInSlot<Value>(errand: Errand<Value>, visit: Visit, queues: boolean): Promise<Step<Value>> {
  const { slots } = visit.lane;
  const reason = "all its concurrent requests are in use";
  const full = slots.executionSlots === 0;
  if (full && !queues) return { kind: "busy", until: Date.now(), reason };
  const endWait = full ? errand.waiter.begin(`${visit.provider.name}: ${reason}`) : undefined;
  return slots.execute(() => {
    endWait?.();
    errand.question.signal?.throwIfAborted();
    return inTheWay(errand, visit) ?? callOnce(errand, visit);
  });
}

/**
 * Calls one provider, with retries, until it answers, is given up (`visit.over`), or puts an obstacle in the way.
 * With `queues`, the request stands in line for a free slot instead of reporting the provider as busy.
 */
export function turnTo<Value>(errand: Errand<Value>, visit: Visit, queues: boolean): Promise<Step<Value>> {
  const { backoffMs } = errand.chain.timings;
  const delays = new ExponentialBackoff({
    generator: fullJitterGenerator,
    initialDelay: backoffMs,
    maxDelay: 16 * backoffMs,
  });
  let backoff: IBackoff<unknown> | undefined;
  const policy = retry(
    handleWhenResult((step) => (step as Step<Value>).kind === "failed" && !visit.over),
    { maxAttempts: maxCalls(errand) },
  );
  return policy.execute(async ({ attempt }) => {
    const { setback } = visit;
    // The delay is slept here and not by the policy, whose own can be neither aborted nor skipped for a fallback.
    if (attempt > 0 && setback && setback.class !== "unusable" && visit.lane.obstacle()?.kind !== "down") {
      backoff = (backoff ?? delays).next(undefined);
      const delayMs = Math.max(
        backoff.duration,
        Math.min(setback.retryAfterMs ?? 0, errand.chain.timings.trialAfterMs),
      );
      await errand.waiter.wait(delayMs, `${visit.provider.name}: trying again after ${setback.message}`);
    }
    const step = inTheWay(errand, visit) ?? (await callInSlot(errand, visit, queues));
    if (step.kind === "answered") visit.setback = undefined;
    else if (step.kind === "busy") visit.setback ??= { class: "passed_over", message: step.reason };
    else if (step.kind === "down") visit.setback = visit.calls > 0 ? visit.setback : step.failure;
    else {
      visit.setback = step.setback;
      if (step.setback.class === "unusable") visit.unusableAnswers++;
      visit.over = step.kind === "barred" || !worthAnotherCall(errand, visit, step.setback);
    }
    return step;
  });
}
