import type { ProviderConfig } from "@vigie/contracts";
import { DAY_MS, type Env } from "@vigie/runtime";
import { type Setback, unvisited, type Visit } from "../chain/visit.ts";
import { accounts, unread } from "../chain/walk.ts";
import { type PromptSize, whyPassedOver } from "../providers/fit.ts";
import { NO_PROVIDER, providersOf, withDefaults } from "../providers/provider.ts";
import type { Answer, LlmSettings, Prompt, PromptImage, Question } from "../types.ts";

// A request's way down the chain of providers. Nothing here does I/O.

/** A question as it is stored. Its images stay in the content store. */
export interface StoredQuestion
  extends Pick<Question<unknown>, "runId" | "dryRun" | "work" | "shares" | "secondChance"> {
  settings: Omit<LlmSettings, "providers">;
  prompt: Omit<Prompt, "images">;
  images: (Omit<PromptImage, "bytes"> & { hash: string })[];
  size: PromptSize;
  /** What the caller needs to judge the answer, perhaps in another process. */
  context: unknown;
}

export type Dealing = Omit<Visit, "lane" | "memory">;

export interface BatchRequest {
  id: string;
  question: StoredQuestion;
  dealings: Dealing[];
  queuedAt: Date;
}

/** A request's new state: it has its answer, or it is queued again. */
export interface Progress {
  id: string;
  dealings: Dealing[];
  answer?: Answer<unknown>;
  delayMs?: number;
}

/** An address that is no known vendor's may be a proxy, and is tried. */
export function hasBatchApi(provider: ProviderConfig): boolean {
  const { preset } = withDefaults(provider);
  return preset === undefined || preset === "anthropic" || preset === "openai";
}

export function dealingsOf(question: Pick<Question<unknown>, "settings" | "limits">, size: PromptSize, env: Env) {
  return providersOf(question.settings, env).map((provider): Dealing => {
    const unfit = hasBatchApi(provider)
      ? whyPassedOver(provider, size, question.limits)
      : { message: "it has no Batch API" };
    return unvisited(provider, env, unfit);
  });
}

/** The answer of a request that has no provider left to turn to. */
export function exhausted(dealings: Dealing[]): Answer<never> | undefined {
  if (dealings.length === 0) return { kind: "unanswered", reason: NO_PROVIDER, attempts: [], costUsd: 0 };
  return dealings.every(({ over }) => over) ? unread(dealings) : undefined;
}

export function currentDealing({ id, dealings }: BatchRequest): Dealing {
  const dealing = dealings.find(({ over }) => !over);
  if (!dealing) throw new Error(`request ${id} has no provider left, and no answer`);
  return dealing;
}

/** Names one sending of a request: at the provider, in the budget and in the ledger. */
export function callIdOf({ id, dealings }: BatchRequest): string {
  return `${id}-${dealings.reduce((sum, { calls }) => sum + calls, 0)}`;
}

function amended(request: BatchRequest, changes: Partial<Dealing>): Dealing[] {
  const current = currentDealing(request);
  return request.dealings.map((dealing) => (dealing === current ? { ...dealing, ...changes } : dealing));
}

/** The provider is left with no call made. */
export function afterBar(request: BatchRequest, setback: Setback): Progress {
  const dealings = amended(request, { setback, over: true });
  return { id: request.id, dealings, answer: exhausted(dealings) };
}

/** An errored or expired request is not sent to the same provider again: that could take another day. */
export function afterResult(
  request: BatchRequest,
  verdict: { value: unknown } | { setback: Setback },
  costUsd: number,
): Progress {
  const { id, question } = request;
  const before = currentDealing(request);
  const setback = "setback" in verdict ? verdict.setback : undefined;
  const isUnusable = setback?.class === "unusable";
  const dealings = amended(request, {
    setback,
    calls: before.calls + 1,
    costUsd: before.costUsd + costUsd,
    unusableAnswers: before.unusableAnswers + Number(isUnusable),
    over: !(isUnusable && !setback.tooLarge && question.secondChance && before.unusableAnswers === 0),
  });
  const involved = dealings.slice(0, request.dealings.indexOf(before) + 1);
  if ("value" in verdict) return { id, dealings, answer: { kind: "answered", ...verdict, ...accounts(involved) } };
  const willBeSplit = setback?.tooLarge === "output" || (isUnusable && question.shares.length > 1);
  return { id, dealings, answer: willBeSplit ? unread(involved) : exhausted(dealings) };
}

const MAX_SUBMISSIONS = 6;
const LONGEST_DELAY_MS = 600_000;

export const isOverdue = ({ queuedAt }: BatchRequest, now: Date) => now.getTime() - queuedAt.getTime() > DAY_MS;

/** The job was not accepted, so nothing was paid. A rate limit is waited out while our other jobs may be its cause. */
export function afterRefusal(request: BatchRequest, failure: Setback, othersAtWork: boolean, now: Date): Progress {
  const calls = currentDealing(request).calls + 1;
  const isQueueFull = failure.class === "rate_limit" && othersAtWork && !isOverdue(request, now);
  const passing = failure.class === "transient" || failure.class === "rate_limit";
  const over = !(isQueueFull || (passing && calls < MAX_SUBMISSIONS));
  // What is said of a whole job is no fault of one page, and smaller requests would not help.
  const setback: Setback =
    failure.class === "page_rejected" ? { class: "misconfigured", message: failure.message } : failure;
  const dealings = amended(request, { setback, calls, over });
  const delayMs = over ? 0 : Math.min(LONGEST_DELAY_MS, Math.max(failure.retryAfterMs ?? 0, 1000 * 2 ** (calls - 1)));
  return { id: request.id, dealings, answer: exhausted(dealings), delayMs };
}
