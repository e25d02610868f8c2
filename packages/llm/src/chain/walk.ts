import type { Attempt } from "@vigie/contracts";
import type { Answer } from "../types.ts";
import type { Obstacle } from "./lane.ts";
import { turnTo } from "./turn-to.ts";
import type { Errand, Visit } from "./visit.ts";

/** Waiting requests look again this often. Looking asks nothing of the store. */
const [SOONEST_LOOK_MS, LATEST_LOOK_MS] = [25, 250];

/** What a report needs of a visit. */
export type Visited = Pick<Visit, "provider" | "setback" | "calls" | "latencyMs" | "costUsd">;

export function accounts(visits: readonly Visited[]) {
  const attempts = visits.map(({ provider, setback, calls, latencyMs }): Attempt => {
    const outcome = setback ? { result: setback.class, message: setback.message } : { result: "answered" as const };
    return { provider: provider.name, model: provider.model, ...outcome, calls, latencyMs: Math.round(latencyMs) };
  });
  return { attempts, costUsd: visits.reduce((sum, visit) => sum + visit.costUsd, 0) };
}

export function unread(visits: readonly Visited[]): Answer<never> {
  const tried = visits.filter((visit) => visit.setback);
  const reason = tried
    .map(({ provider, setback }) => `${provider.name} (${setback?.class.replace("_", " ")}): ${setback?.message}`)
    .join("; ");
  const kind = tried.some(({ setback }) => setback?.tooLarge)
    ? "too_large"
    : tried.some(({ setback }) => setback?.class === "unusable" || setback?.class === "page_rejected")
      ? "failed"
      : "unanswered";
  return { kind, reason, ...accounts(tried) };
}

/** A run's patience starts with the run, so that yesterday's outage does not use up today's. */
function worthWaiting({ chain }: Errand, { memory }: Visit, obstacle: Obstacle): boolean {
  if (obstacle.kind === "busy" || obstacle.onTrial) return true;
  const { giveUpAfterMs, trialAfterMs } = chain.timings;
  const deadline = Math.max(obstacle.since, memory.since) + giveUpAfterMs;
  const now = Date.now();
  // A `Retry-After` that ends past the deadline is not waited for at all.
  return now < deadline && obstacle.until <= Math.max(deadline, now + trialAfterMs);
}

/**
 * Takes a request down the chain until a provider answers or none is left to wait for. The main provider is waited
 * for while it is merely busy. A busy fallback is left for the next, so a slow one holds up no faster one.
 */
export async function walkChain<Value>(errand: Errand<Value>, visits: readonly Visit[]): Promise<Answer<Value>> {
  const { question, waiter } = errand;
  const main = visits.find((visit) => visit.setback?.class !== "passed_over");
  const willBeSplit = !question.secondChance && question.shares.length > 1;
  for (;;) {
    question.signal?.throwIfAborted();
    const waits: { visit: Visit; obstacle: Obstacle }[] = [];
    for (const [index, visit] of visits.entries()) {
      if (visit.over) continue;
      const alone = visits.every((other) => other === visit || other.over);
      const step = await turnTo(errand, visit, visit === main || alone);
      if (step.kind === "answered") {
        const involved = visits.filter((other, at) => at <= index || other.calls > 0);
        return { kind: "answered", value: step.value, ...accounts(involved) };
      }
      if (step.kind === "failed" || step.kind === "barred") {
        // The caller's smaller requests start again from the main provider, which is better than a fallback's answer.
        const split = step.setback.tooLarge === "output" || (step.setback.class === "unusable" && willBeSplit);
        if (split) return unread(visits.filter((other, at) => at <= index || other.calls > 0));
        continue;
      }
      if (worthWaiting(errand, visit, step)) waits.push({ visit, obstacle: step });
      if (visit === main && step.kind === "busy") break;
    }
    const [soonest] = waits.sort((a, b) => a.obstacle.until - b.obstacle.until);
    if (!soonest) return unread(visits);
    const { visit, obstacle } = soonest;
    const reason =
      obstacle.kind === "busy" ? obstacle.reason : `waiting for it to recover from ${obstacle.failure.message}`;
    const waitMs = Math.min(Math.max(obstacle.until - Date.now(), SOONEST_LOOK_MS), LATEST_LOOK_MS);
    await waiter.wait(waitMs, `${visit.provider.name}: ${reason}`);
  }
}
