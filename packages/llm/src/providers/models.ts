import type { Price } from "@vigie/contracts";

export interface ModelPrice extends Price {
  /** The whole call costs `times` as much once its input passes `tokens`. */
  above?: { tokens: number; times: number };
}

interface KnownModel {
  price: ModelPrice;
  contextTokens?: number;
}

/** List prices of January 2027, in USD a million tokens. */
const MODELS = new Map<string, KnownModel>([
  ["claude-sonnet-5-6", { price: { input: 2, output: 10, cacheRead: 0.1 }, contextTokens: 1_000_000 }],
  ["claude-sonnet-5-5", { price: { input: 2, output: 10, cacheRead: 0.1 } }],
  ["claude-haiku-5-5", { price: { input: 0.1, output: 0.5, cacheRead: 0.01, above: { tokens: 100_000, times: 5 } } }],
  ["claude-haiku-4-5", { price: { input: 1, output: 5, cacheRead: 0.1 }, contextTokens: 200_000 }],
  ["gpt-6-luna", { price: { input: 0.1, output: 0.5, cacheRead: 0.01 } }],
  ["gpt-5.6-luna", { price: { input: 0.2, output: 1.2, cacheRead: 0.02 } }],
  ["gpt-5.4-mini", { price: { input: 0.75, output: 4.5, cacheRead: 0.075 } }],
  ["gemini-3.5-flash-lite", { price: { input: 0.3, output: 2.5, cacheRead: 0.03 } }],
  // The price of its peak hours, twice the usual one, so that a budget holds at any hour.
  ["deepseek-flash", { price: { input: 0.3, output: 1.2, cacheRead: 0.006 } }],
]);

/** A dated snapshot, such as `claude-haiku-4-5-20251001`, is priced as its model. */
export function knownModel(id: string): KnownModel | undefined {
  return MODELS.get(id.replace(/-\d{4}-?\d{2}-?\d{2}$/, ""));
}
