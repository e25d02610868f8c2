import type { ProviderLimits } from "@vigie/contracts";
import { estimateImageTokens } from "../spend/prices.ts";
import type { Prompt } from "../types.ts";
import type { Provider } from "./provider.ts";

export interface PromptSize {
  /** Instructions, schema and text, in UTF-8: bytes follow tokens across languages better than characters do. */
  bytes: number;
  images: number;
  imageTokens: number;
  expectedOutputTokens: number;
}

export function sizeOf({ system, text, schema, images, expectedOutputTokens }: Prompt): PromptSize {
  return {
    bytes: [system, text, JSON.stringify(schema)].reduce((sum, part) => sum + Buffer.byteLength(part), 0),
    images: images.length,
    imageTokens: images.reduce((sum, { width, height }) => sum + estimateImageTokens(width, height), 0),
    expectedOutputTokens: Math.ceil(expectedOutputTokens),
  };
}

function likelyInputTokens({ bytes, imageTokens }: PromptSize): number {
  return Math.ceil(bytes / 3) + imageTokens;
}

/** For a call whose tokens the provider did not report. */
export function likelyUsage(size: PromptSize) {
  return { inputTokens: likelyInputTokens(size), outputTokens: size.expectedOutputTokens };
}

/** What a budget sets aside: about twice what prose takes, and what providers add around it. */
export function mostInputTokens({ bytes, imageTokens }: PromptSize): number {
  return Math.ceil(bytes / 2) + 2 * imageTokens + 300;
}

/** Thinking is spent from the cap too. */
const THINKING_TOKENS = 6000;

export function outputCapFor({ maxOutputTokens, contextTokens = Infinity }: Provider, size: PromptSize): number {
  const ample = 3 * size.expectedOutputTokens + THINKING_TOKENS;
  return Math.max(1, Math.min(ample, maxOutputTokens, contextTokens - likelyInputTokens(size)));
}

function brokenLimit(provider: Provider, limits: ProviderLimits, measuredSeconds?: number): string | undefined {
  for (const side of ["input", "output"] as const) {
    const most = limits.maxPrice?.[side];
    if (most === undefined) continue;
    if (!provider.price) return "its price is unknown, and the task has a maxPrice; give the provider a price";
    if (provider.price[side] > most)
      return `its ${side} price of ${provider.price[side]} is over the task's maxPrice of ${most}`;
  }
  const { minQuality, maxLatencySeconds = Infinity } = limits;
  if (minQuality !== undefined && (provider.quality ?? 0) < minQuality) {
    return `its quality is ${provider.quality ?? "not declared"}, and the task's minQuality is ${minQuality}`;
  }
  const seconds = provider.latencySeconds ?? measuredSeconds ?? 0;
  if (seconds <= maxLatencySeconds) return undefined;
  return `it takes ${seconds.toFixed(1)} s to answer, over the task's maxLatencySeconds of ${maxLatencySeconds}`;
}

/** Why a provider is not to be given this request, if there is a reason. */
export function whyPassedOver(
  provider: Provider,
  size: PromptSize,
  limits: ProviderLimits,
  measuredSeconds?: number,
): { message: string; tooLarge?: boolean } | undefined {
  const broken = brokenLimit(provider, limits, measuredSeconds);
  if (broken) return { message: broken };
  if (size.images > 0 && !provider.images) {
    return { message: "it takes no images, and this request has one; if the model does, set images: true" };
  }
  const needed = likelyInputTokens(size) + Math.min(size.expectedOutputTokens, provider.maxOutputTokens);
  if (needed <= (provider.contextTokens ?? Infinity)) return undefined;
  return { message: `about ${needed} tokens do not fit its context of ${provider.contextTokens}`, tooLarge: true };
}
