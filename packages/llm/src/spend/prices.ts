import type { Env } from "@vigie/runtime";
import type { ModelPrice } from "../providers/models.ts";
import { providersOf } from "../providers/provider.ts";
import type { LlmSettings } from "../types.ts";

export interface Usage {
  /** Those read from the cache or written to it included. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
}

/** Stands in for an unknown price. It is five times the dearest in the table, so that a budget errs on the safe side. */
export const UNKNOWN_PRICE: ModelPrice = { input: 10, output: 50 };

/** What a Batch API charges, as a part of the usual price. */
export const BATCH_RATE = 0.5;

export function costOf(usage: Usage, price = UNKNOWN_PRICE): number {
  const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
  const perMillion =
    Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens) * price.input +
    cacheReadTokens * (price.cacheRead ?? price.input) +
    cacheWriteTokens * (price.cacheWrite ?? price.input * 1.25) +
    outputTokens * price.output;
  return (perMillion / 1e6) * (price.above && inputTokens > price.above.tokens ? price.above.times : 1);
}

export interface CostEstimate {
  provider: string;
  model: string;
  /** Absent when the price is unknown. */
  usd?: number;
}

/** What the first provider would charge; nothing when there is no provider. */
export function estimateCost(
  settings: Pick<LlmSettings, "providers">,
  env: Env,
  usage: Usage,
): CostEstimate | undefined {
  const [first] = providersOf(settings, env);
  return first && { provider: first.name, model: first.model, usd: first.price && costOf(usage, first.price) };
}

/** By Claude's rule, which counts more than OpenAI's: a token for each square of 28 pixels, up to its downscaling. */
export function estimateImageTokens(width: number, height: number): number {
  return Math.min(Math.ceil(width / 28) * Math.ceil(height / 28), 4784);
}
