import { describeError } from "@vigie/runtime";
import { throughOutage } from "@vigie/store";
import { type Failure, type Reply, unusable } from "../calls/reply.ts";
import { likelyUsage } from "../providers/fit.ts";
import { timeoutsOf } from "../providers/provider.ts";
import { ledgerEntry, newCallId } from "../spend/ledger.ts";
import type { Obstacle } from "./lane.ts";
import { type Allowance, reserveFor } from "./reserve.ts";
import type { Errand, Setback, Visit } from "./visit.ts";

export type Step<Value> =
  | { kind: "answered"; value: Value }
  /** A call was made, and failed. */
  | { kind: "failed"; setback: Setback }
  /** No call was made, and none will be: the provider is stopped, or the budget is spent. */
  | { kind: "barred"; setback: Setback }
  | Obstacle;

interface Made<Value> {
  id: string;
  reply: Reply;
  verdict: { value: Value } | { failure: Failure };
  latencyMs: number;
  stopsProvider: boolean;
}

function judge<Value>({ chain, question }: Errand<Value>, reply: Reply): Made<Value>["verdict"] {
  const accepted = reply.failure ? { failure: reply.failure } : question.accept(reply.answer);
  if ("value" in accepted) return accepted;
  const failure = "problem" in accepted ? unusable(accepted.problem) : accepted.failure;
  return { failure: { ...failure, message: chain.clean(failure.message) } };
}

/** Waits for a turn under the rate limit, and calls, unless the provider was stopped or broke meanwhile. */
async function callInTurn<Value>(
  errand: Errand<Value>,
  visit: Visit,
  id: string,
  { outputCap }: Allowance,
): Promise<Made<Value> | Step<never>> {
  const { chain, question, waiter } = errand;
  const { provider, lane, memory } = visit;
  const { prompt, signal } = question;
  const send = await chain.transport.senderFor(provider, timeoutsOf(provider, question.work));
  const turn = await throughOutage(lane.takeTurn, chain.log, signal);
  if (typeof turn !== "number") return turn;
  await waiter.wait(turn - Date.now(), `${provider.name}: waiting its turn under the rate limit`);
  const stop = await throughOutage(() => memory.sharedStop(prompt), chain.log, signal);
  if (stop) return { kind: "barred", setback: stop };

  const started = performance.now();
  const reply = await lane.call(async () => {
    const sent = await send({ provider, prompt, outputCap });
    return sent.failure ? { ...sent, failure: { ...sent.failure, message: chain.clean(sent.failure.message) } } : sent;
  });
  if ("kind" in reply) return reply;
  const latencyMs = performance.now() - started;
  const stopsProvider = memory.learn(prompt, reply.failure, latencyMs);
  return { id, reply, latencyMs, stopsProvider, verdict: judge(errand, reply) };
}

/** Nothing here may lose a paid answer: an outage is waited out, and a refusal is logged. */
async function writeDown<Value>(
  { chain, question, size }: Errand<Value>,
  visit: Visit,
  made: Made<Value>,
): Promise<void> {
  const { id, reply, latencyMs, verdict } = made;
  const failure = "failure" in verdict ? verdict.failure : undefined;
  const estimated = reply.usage === "unknown";
  const entry = ledgerEntry({
    id,
    time: chain.clock(),
    question,
    provider: visit.provider,
    result: failure?.class ?? "answered",
    message: failure?.message,
    retries: visit.calls,
    latencyMs,
    usage: reply.usage === "unknown" ? likelyUsage(size) : reply.usage,
    estimated,
  });
  visit.calls++;
  visit.latencyMs += latencyMs;
  visit.costUsd += entry.cost_usd;
  const context = { runId: question.runId, provider: entry.provider, pageId: question.shares[0]?.pageId };
  if (failure) chain.log.debug({ ...context, class: failure.class, error: failure.message }, "a call failed");
  try {
    if (failure && made.stopsProvider) {
      chain.log.info({ ...context, class: failure.class, error: failure.message }, "provider stopped for this run");
      await throughOutage(() => visit.memory.shareStop(failure), chain.log);
    }
    await throughOutage(() => chain.record(entry), chain.log);
  } catch (error) {
    chain.log.error(
      { ...context, costUsd: entry.cost_usd, error: describeError(error) },
      "a call is missing from the ledger",
    );
  }
}

/** At most one HTTP request, made in a slot of the provider's lane, paid for beforehand and entered in the ledger. */
export async function callOnce<Value>(errand: Errand<Value>, visit: Visit): Promise<Step<Value>> {
  const id = newCallId();
  const allowance = await reserveFor(errand, visit, id);
  if ("kind" in allowance) return allowance;
  if ("class" in allowance) return { kind: "barred", setback: allowance };
  const made = await callInTurn(errand, visit, id, allowance).catch(async (error) => {
    await allowance.release?.();
    throw error;
  });
  if ("kind" in made) {
    await allowance.release?.();
    return made;
  }
  await writeDown(errand, visit, made);
  if ("value" in made.verdict) return { kind: "answered", value: made.verdict.value };
  const { failure } = made.verdict;
  return { kind: "failed", setback: (failure.tooLarge === "output" && allowance.short) || failure };
}
