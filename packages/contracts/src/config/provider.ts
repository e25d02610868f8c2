import { z } from "zod";
import { httpUrlSchema } from "./values.ts";

export const providerSchema = z.strictObject({
  name: z.string().min(1),
  api: z.enum(["anthropic", "openai"]),
  model: z.string().min(1),
  apiKeyEnv: z.string().optional(),
  baseUrl: httpUrlSchema.optional(),
  concurrency: z.int().positive().default(16),
  requestsPerMinute: z.number().positive().optional(),
  timeoutSeconds: z.number().positive().optional(),
  price: z.strictObject({ input: z.number().nonnegative(), output: z.number().nonnegative() }).optional(),
});
export type ProviderConfig = z.infer<typeof providerSchema>;

export const budgetSchema = z.strictObject({ monthlyUsd: z.number().nonnegative().optional() });

/** What a task asks of a provider; one that breaks a limit is passed over. */
export const providerLimitsSchema = z.strictObject({});
export type ProviderLimits = z.infer<typeof providerLimitsSchema>;
