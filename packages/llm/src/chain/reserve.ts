import { DAY_MS } from "@vigie/runtime";
import { throughOutage } from "@vigie/store";
import { mostInputTokens, outputCapFor } from "../providers/fit.ts";
import { timeoutsOf } from "../providers/provider.ts";
import { type CallFacts, ledgerEntry } from "../spend/ledger.ts";
import { BATCH_RATE, costOf, UNKNOWN_PRICE } from "../spend/prices.ts";
import type { LlmSettings } from "../types.ts";
import type { Obstacle } from "./lane.ts";
import type { Errand, Setback, Visit } from "./visit.ts";

export interface Allowance {
  outputCap: number;
  /** Set when the last of the budget pays for less than the usual cap: what to say if the answer does not fit. */
  short?: Setback;
  /** Gives the money back, when no call is made after all. */
  release?(): Promise<unknown>;
}

/** Covers the wait for a turn, and the writing of the ledger. */
const GRACE_MS = 60_000;
const RECHECK_MS = 100;
/** A Batch API keeps its results for a month, and they may be collected that late. */
const BATCH_LIFE_MS = 30 * DAY_MS;
/** Jobs hold their reservations for hours, which must leave room for direct calls. */
const BATCH_PART = 0.5;

interface Spender extends Pick<Errand, "size"> {
  chain: Pick<Errand["chain"], "budget" | "clock" | "log">;
  question: CallFacts["question"] & Pick<Errand["question"], "signal"> & { settings: Omit<LlmSettings, "providers"> };
}

/** Sets aside the most that a call can cost. With no budget, or a free provider, it asks nothing of the store. */
export async function reserveFor(
  errand: Spender,
  visit: Pick<Visit, "provider" | "calls">,
  callId: string,
  discounted = false,
): Promise<Allowance | Obstacle | Setback> {
  const { chain, question, size } = errand;
  const { provider } = visit;
  const { budget, timezone } = question.settings;
  const { monthlyUsd } = budget;
  const fullCap = outputCapFor(provider, size);
  const inputTokens = mostInputTokens(size);
  const usageAt = (outputTokens: number) => ({ inputTokens, cacheWriteTokens: inputTokens, outputTokens });
  const costAt = (outputTokens: number) =>
    costOf(usageAt(outputTokens), provider.price) * (discounted ? BATCH_RATE : 1);
  const mostUsd = costAt(fullCap);
  if (monthlyUsd === undefined || mostUsd === 0) return { outputCap: fullCap };

  const time = chain.clock();
  const facts: CallFacts = {
    id: callId,
    time,
    question,
    provider,
    result: "abandoned",
    retries: visit.calls,
    latencyMs: 0,
    discounted,
  };
  const wish = {
    monthlyUsd,
    timezone,
    mostUsd,
    leastUsd: costAt(Math.min(fullCap, size.expectedOutputTokens + 500)),
    part: discounted ? BATCH_PART : 1,
    expiresAt: new Date(
      time.getTime() + (discounted ? BATCH_LIFE_MS : timeoutsOf(provider, question.work).callMs + GRACE_MS),
    ),
    abandoned: ledgerEntry({ ...facts, usage: usageAt(fullCap), estimated: true }),
  };
  const grant = await throughOutage(() => chain.budget.reserve(wish), chain.log, question.signal);
  if (grant.kind === "wait") {
    return {
      kind: "busy",
      until: Date.now() + RECHECK_MS,
      reason: "the rest of the budget is reserved for calls in flight",
    };
  }
  const refusal = (spentUsd: number): Setback => {
    const standIn = `; its price is unknown, and counted as $${UNKNOWN_PRICE.input} and $${UNKNOWN_PRICE.output} a million tokens`;
    const state = `$${spentUsd.toFixed(2)} of the month's budget of $${monthlyUsd} is spent, and the rest does not cover this call`;
    return {
      class: "budget",
      message: `${state}${provider.price ? "" : standIn}; raise budget.monthlyUsd, or wait for next month`,
    };
  };
  if (grant.kind === "refused") return refusal(grant.spentUsd);
  const release = () => throughOutage(() => chain.budget.release(callId), chain.log, question.signal);
  if (grant.usd === mostUsd) return { outputCap: fullCap, release };
  const outputCap = Math.floor((fullCap * (grant.usd - costAt(0))) / (mostUsd - costAt(0)));
  return { outputCap, release, short: refusal(monthlyUsd - grant.usd) };
}
