import { z } from "zod";
import { providerLimitsSchema } from "./provider.ts";

const jsonObject = z.record(z.string(), z.json());

export const taskSchema = z.strictObject({
  instructions: z.string().optional(),
  fields: z.record(z.string(), jsonObject).optional(),
  schema: jsonObject.optional(),
  records: z.enum(["one", "many"]).default("many"),
  review: z.boolean().default(true),
  limits: providerLimitsSchema.prefault({}),
  /** Sends the task's requests through the providers' Batch APIs: half the price, within 24 hours. */
  batchApi: z.boolean().default(false),
});
export type TaskConfig = z.infer<typeof taskSchema>;

export const tasksSchema = z.record(z.string(), taskSchema);
