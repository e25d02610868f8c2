import { PRESETS, type PresetName, type ProviderConfig, providerSchema, vendorAt } from "@vigie/contracts";
import type { Env } from "@vigie/runtime";
import type { LlmSettings, Work } from "../types.ts";
import { knownModel, type ModelPrice } from "./models.ts";

/** A provider with every default filled in. It holds the name of its key, never the key. */
export interface Provider extends ProviderConfig {
  baseUrl: string;
  images: boolean;
  maxOutputTokens: number;
  structuredOutput: "json_schema" | "json_object";
  outputCapParameter: "max_tokens" | "max_completion_tokens";
  /** Absent when unknown. */
  price?: ModelPrice;
}

export const NO_PROVIDER =
  "no provider is configured: set ANTHROPIC_API_KEY or OPENAI_API_KEY, or list providers in vigie.yaml";

/** Those that an empty `providers` may stand for. */
export const implicitProviders = [{ name: "claude", preset: "anthropic" }, "openai"].map((written) =>
  providerSchema.parse(written),
);

const BASE_URL_ENV = { anthropic: "ANTHROPIC_BASE_URL", openai: "OPENAI_BASE_URL" };

/** The chain, in order: the listed providers, or else one for each key in the environment. */
export function providersOf({ providers }: Pick<LlmSettings, "providers">, env: Env): Provider[] {
  if (providers.length > 0) return providers.map(withDefaults);
  return implicitProviders
    .map((provider) => withDefaults({ ...provider, baseUrl: env[BASE_URL_ENV[provider.api]] || undefined }))
    .filter((provider) => !missingKey(provider, env));
}

export function withDefaults(config: ProviderConfig): Provider {
  const baseUrl = config.baseUrl ?? PRESETS[config.preset ?? config.api].baseUrl;
  const vendor = config.preset ?? vendorAt(baseUrl);
  const preset = vendor && PRESETS[vendor];
  const known = knownModel(config.model);
  const reasons = vendor === "openai" || (!vendor && /^(gpt-\d|o\d)/.test(config.model));
  return {
    ...config,
    preset: vendor,
    baseUrl,
    apiKeyEnv: config.apiKeyEnv ?? (preset ? preset.apiKeyEnv : keyForUnknownHost(config.api, baseUrl)),
    images: config.images ?? preset?.images ?? true,
    contextTokens: config.contextTokens ?? known?.contextTokens,
    maxOutputTokens: config.maxOutputTokens ?? preset?.maxOutputTokens ?? 32_000,
    structuredOutput: config.structuredOutput ?? preset?.structuredOutput ?? "json_schema",
    outputCapParameter: config.outputCapParameter ?? (reasons ? "max_completion_tokens" : "max_tokens"),
    timeoutSeconds: config.timeoutSeconds ?? preset?.timeoutSeconds,
    price: config.price ?? (isLocal(vendor) ? { input: 0, output: 0 } : known?.price),
  };
}

export function isLocal(preset: PresetName | undefined): boolean {
  return preset !== undefined && PRESETS[preset].apiKeyEnv === undefined;
}

/**
 * A host that is no vendor's gets no key unless one is named. The exception is Anthropic's API on this very machine,
 * which is a proxy's doing; OpenAI's API there is usually a local model, which has no use for OpenAI's key.
 */
function keyForUnknownHost(api: ProviderConfig["api"], baseUrl: string): string | undefined {
  const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(baseUrl).hostname);
  return api === "anthropic" && loopback ? PRESETS.anthropic.apiKeyEnv : undefined;
}

export function keyOf({ apiKeyEnv }: Provider, env: Env): string | undefined {
  return (apiKeyEnv && env[apiKeyEnv]?.trim()) || undefined;
}

/** What to do about it, when the provider needs a key and has none. */
export function missingKey(provider: Provider, env: Env): string | undefined {
  if (!provider.apiKeyEnv || keyOf(provider, env)) return undefined;
  return `${provider.apiKeyEnv} is not set; put the key in the environment or in .env`;
}

const TIMEOUT_SECONDS: Record<Work, number> = { probe: 30, page: 120, long: 300, batch: 300 };

export interface Timeouts {
  connectMs: number;
  callMs: number;
}

export function timeoutsOf({ timeoutSeconds, connectTimeoutSeconds }: Provider, work: Work): Timeouts {
  const written = typeof timeoutSeconds === "object" ? timeoutSeconds[work] : timeoutSeconds;
  return {
    connectMs: Math.ceil((connectTimeoutSeconds ?? (work === "probe" ? 5 : 10)) * 1000),
    callMs: Math.ceil((written ?? TIMEOUT_SECONDS[work]) * 1000),
  };
}
