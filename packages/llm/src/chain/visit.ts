import type { Attempt } from "@vigie/contracts";
import type { LlmCall } from "@vigie/store";
import type { Failure } from "../calls/reply.ts";
import type { Transport } from "../calls/transport.ts";
import type { PromptSize, whyPassedOver } from "../providers/fit.ts";
import { missingKey, type Provider } from "../providers/provider.ts";
import type { Budget } from "../spend/budget.ts";
import type { LlmDeps, Question, Timings } from "../types.ts";
import type { Lane } from "./lane.ts";
import type { RunMemory } from "./run-memory.ts";
import type { Waiter } from "./waiter.ts";

/** What all the requests of a replica share. */
export interface Chain extends LlmDeps {
  timings: Timings;
  transport: Transport;
  budget: Budget;
  record(call: LlmCall): Promise<unknown>;
  /** Makes a provider's words fit for an event or a mail. */
  clean(message: string): string;
}

/** One request on its way down the chain. */
export interface Errand<Value = unknown> {
  chain: Chain;
  question: Question<Value>;
  size: PromptSize;
  waiter: Waiter;
}

/** How a turn to a provider ended, short of an answer. */
export type Setback = Omit<Failure, "class"> & { class: Exclude<Attempt["result"], "answered"> };

/** A request's dealings with one provider, which it may leave and come back to. */
export interface Visit {
  provider: Provider;
  lane: Lane;
  memory: RunMemory;
  calls: number;
  unusableAnswers: number;
  latencyMs: number;
  costUsd: number;
  /** The latest; absent until the provider is turned to, and once it has answered. */
  setback?: Setback;
  /** Nothing more is to be had from this provider for this request. */
  over: boolean;
}

/** A visit before its first call, which is over at once if the provider is unfit, stopped or without its key. */
export function unvisited(
  provider: Provider,
  env: LlmDeps["env"],
  unfit: ReturnType<typeof whyPassedOver>,
  knownStop?: Failure,
): Omit<Visit, "lane" | "memory"> {
  const noKey = missingKey(provider, env);
  const stop = noKey ? { class: "auth" as const, message: noKey } : knownStop;
  // Splitting a request for a provider that is stopped would gain nothing.
  const setback: Setback | undefined =
    unfit && !(unfit.tooLarge && stop)
      ? { class: "passed_over", message: unfit.message, tooLarge: unfit.tooLarge ? "input" : undefined }
      : stop;
  return { provider, calls: 0, unusableAnswers: 0, latencyMs: 0, costUsd: 0, setback, over: setback !== undefined };
}
