import type { Attempt, Config, ProviderLimits } from "@vigie/contracts";
import type { Clock, Env, Logger } from "@vigie/runtime";
import type { Db } from "@vigie/store";

export interface LlmDeps {
  db: Db;
  clock: Clock;
  log: Logger;
  env: Env;
}

/** With no providers listed, they come from the API keys in the environment. */
export type LlmSettings = Pick<Config, "providers" | "budget" | "timezone">;

export interface PromptImage {
  mediaType: "image/jpeg" | "image/png" | "image/webp";
  bytes: Uint8Array;
  width: number;
  height: number;
}

export interface Prompt {
  /** The same for many requests, and so marked for caching. */
  system: string;
  text: string;
  images: PromptImage[];
  /** Plain JSON Schema, in which a property may be optional. Each provider is sent the dialect that it accepts. */
  schema: Record<string, unknown>;
  /** A fair guess at the answer's length. The cap sent to the provider leaves ample room above it. */
  expectedOutputTokens: number;
}

/** Whose work a request is. Its cost is shared in proportion to `weight`. */
export interface Share {
  source: string;
  pageId: string;
  weight: number;
}

/** Decides a call's timeouts. */
export type Work = "probe" | "page" | "long" | "batch";

export interface Question<Value> {
  runId: string;
  dryRun: boolean;
  settings: LlmSettings;
  limits: ProviderLimits;
  work: Work;
  prompt: Prompt;
  shares: Share[];
  /** Given the answer's JSON. A dialect's nulls for absent properties are still in it. */
  accept(answer: unknown): { value: Value } | { problem: string };
  /** False when the caller splits a request whose answer was unusable, instead of having it sent again whole. */
  secondChance: boolean;
  /** Called once a request has waited a few seconds for a rate limit, a breaker or a backoff, then every minute. */
  onWait?(reason: string): void;
  /** Once aborted, waiting ends by throwing. A call in flight is finished, since it is paid for. */
  signal?: AbortSignal;
}

export type Answer<Value> = { attempts: Attempt[]; costUsd: number } & (
  | { kind: "answered"; value: Value }
  /** The answer hit the output cap, or the request is too large for every provider that is up: smaller ones may pass. */
  | { kind: "too_large"; reason: string }
  /** A model answered, but unusably, or every provider that is up rejected the content. */
  | { kind: "failed"; reason: string }
  /** No provider answered, or the budget forbade asking. `reason` gives every provider's error. */
  | { kind: "unanswered"; reason: string }
);

export interface Llm {
  /** Never throws for anything that a provider does, and holds a paid answer through an outage of the store. */
  ask<Value>(question: Question<Value>): Promise<Answer<Value>>;
  /** Loads the main provider's SDK, which would hold up the first request. It calls nobody. */
  prepare(settings: LlmSettings): Promise<void>;
  /** How many requests this replica can usefully have in flight. */
  capacity(settings: LlmSettings): number;
  close(): Promise<void>;
}

export interface Timings {
  /** The most that the first retry waits. It doubles with each retry. */
  backoffMs: number;
  /** How long an open breaker waits before it lets one call through. */
  trialAfterMs: number;
  /** How long pages wait while no provider answers. */
  giveUpAfterMs: number;
  /** How long a request waits before `onWait` is told. */
  noticeAfterMs: number;
}
