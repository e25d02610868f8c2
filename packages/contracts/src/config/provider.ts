import { z } from "zod";
import { PRESET_NAMES, PRESETS, vendorAt } from "./provider-presets.ts";
import { httpUrlSchema } from "./values.ts";

const usdPerMillion = z.number().nonnegative("a price cannot be negative");
const seconds = z.number().positive("write a number of seconds above 0").max(3600, "write at most 3600 seconds");
const quality = z.number().min(1, "write a number from 1 to 5").max(5, "write a number from 1 to 5");
const atLeastOne = z.int().positive("write a whole number above 0");

const priceSchema = z.strictObject({
  input: usdPerMillion.describe("USD for a million input tokens."),
  output: usdPerMillion.describe("USD for a million output tokens."),
  cacheRead: usdPerMillion.optional().describe("The same, for input read from the cache. Default: as input."),
  cacheWrite: usdPerMillion.optional().describe("The same, for input written to the cache. Default: 1.25 times input."),
});
export type Price = z.infer<typeof priceSchema>;

const timeoutsSchema = z.strictObject({
  probe: seconds.optional().describe("For the test page of `vigie doctor`. Default: 30."),
  page: seconds.optional().describe("For one page. Default: 120."),
  long: seconds.optional().describe("For a long page, or a part of one. Default: 300."),
  batch: seconds.optional().describe("For several short documents in one request. Default: 300."),
});

const writtenProvider = z.strictObject({
  preset: z.enum(PRESET_NAMES).optional().describe("A vendor, which supplies the address, key variable and dialect."),
  name: z.string().min(1).optional().describe("Its name in reports and mails. Default: the preset, or else the model."),
  api: z.enum(["anthropic", "openai"]).optional().describe("`openai` is for any compatible server."),
  model: z.string().min(1).optional().describe("The model's id at this provider."),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "write the name of the variable that holds the key, such as MY_API_KEY, not the key")
    .optional()
    .describe("The environment variable that holds the key. Default: the vendor's usual one, on the vendor's host."),
  baseUrl: httpUrlSchema.optional().describe("The API's address. For `openai` it usually ends in /v1."),
  concurrency: atLeastOne
    .optional()
    .describe("Requests in flight, for each replica. Default: 16; 1 for local presets."),
  requestsPerMinute: z
    .number()
    .positive("write a number above 0, or remove the key for no limit")
    .optional()
    .describe("The most requests a minute, over all replicas."),
  timeoutSeconds: z
    .union([seconds, timeoutsSchema])
    .optional()
    .describe("How long a whole call may take: one number for all calls, or one for each kind of work."),
  connectTimeoutSeconds: seconds.optional().describe("How long connecting may take. Default: 10; 5 for a probe."),
  price: priceSchema.optional().describe("Overrides the built-in price of this model."),
  images: z.boolean().optional().describe("Whether the model takes images. If not, pages with a poster pass it over."),
  contextTokens: atLeastOne.optional().describe("The model's context. A request that does not fit passes it over."),
  maxOutputTokens: atLeastOne.optional().describe("The highest output cap to send. Default: 32000."),
  structuredOutput: z
    .enum(["json_schema", "json_object"])
    .optional()
    .describe("`json_object` is for a server that cannot enforce a schema: it is given in the instructions instead."),
  outputCapParameter: z
    .enum(["max_tokens", "max_completion_tokens"])
    .optional()
    .describe("What a compatible server calls the output cap. Default: by vendor and model."),
  effort: z.enum(["low", "medium", "high"]).optional().describe("How much a reasoning model thinks. Default: its own."),
  quality: quality.optional().describe("Your own rating, from 1 to 5, for a task's `minQuality`."),
  latencySeconds: seconds.optional().describe("Its usual time to answer, for `maxLatencySeconds`. Default: measured."),
});

function completeProvider(written: z.infer<typeof writtenProvider>, context: z.RefinementCtx) {
  const mistake = (key: string, message: string) => {
    context.addIssue({ code: "custom", path: [key], message });
    return z.NEVER;
  };
  const preset = written.preset && PRESETS[written.preset];
  const api = written.api ?? preset?.api;
  const model = written.model ?? preset?.model;
  if (!api)
    return mistake("api", `is missing; write anthropic or openai, or give a preset (${PRESET_NAMES.join(", ")})`);
  if (!model) {
    const example = written.preset ? `, as in { preset: ${written.preset}, model: NAME }` : "";
    return mistake("model", `is missing; name the model${example}`);
  }
  if (preset && api !== preset.api && !written.baseUrl) {
    return mistake("api", `the ${written.preset} preset speaks the ${preset.api} API; remove this key`);
  }
  const address = new URL(written.baseUrl ?? (preset ?? PRESETS[api]).baseUrl);
  if (address.username || address.password) {
    return mistake("baseUrl", "take the password out of the address, and name the key's variable in apiKeyEnv");
  }
  const host = vendorAt(address.href);
  const keyEnv = written.apiKeyEnv ?? preset?.apiKeyEnv;
  const owner = keyEnv && PRESET_NAMES.find((name) => PRESETS[name].apiKeyEnv === keyEnv);
  if (host && owner && host !== owner) {
    const fix = `put this provider's key in ${PRESETS[host].apiKeyEnv} and name that in apiKeyEnv`;
    return mistake("apiKeyEnv", `${keyEnv} is the key for ${owner}, and would be sent to ${address.host}; ${fix}`);
  }
  const concurrency = written.concurrency ?? preset?.concurrency ?? 16;
  return { ...written, name: written.name ?? written.preset ?? model, api, model, concurrency };
}

/** A preset's name alone stands for `{ preset: NAME }`. */
export const providerSchema = z.preprocess(
  (value) => (typeof value === "string" ? { preset: value } : value),
  writtenProvider.transform(completeProvider),
);
export type ProviderConfig = z.infer<typeof providerSchema>;

export const budgetSchema = z.strictObject({
  monthlyUsd: z
    .number()
    .nonnegative("a budget cannot be negative")
    .optional()
    .describe("The most to spend in a calendar month. Alerts come at 75% and 90%, and no paid call goes beyond it."),
});

/** What a task asks of a provider; one that breaks a limit is passed over. */
export const providerLimitsSchema = z.strictObject({
  maxPrice: priceSchema
    .pick({ input: true, output: true })
    .partial()
    .optional()
    .describe("The highest price, in USD a million tokens. A provider whose price is unknown is passed over."),
  maxLatencySeconds: seconds.optional().describe("The longest usual time to answer, declared or measured in the run."),
  minQuality: quality.optional().describe("The lowest `quality`. A provider that declares none is passed over."),
});
export type ProviderLimits = z.infer<typeof providerLimitsSchema>;
