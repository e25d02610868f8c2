import { z } from "zod";
import { providerLimitsSchema } from "./provider.ts";
import { oneOrMany } from "./values.ts";

const jsonObject = z.record(z.string(), z.json());

export const taskSchema = z.strictObject({
  instructions: z.string().optional().describe("What to extract. For events, added to the built-in instructions."),
  fields: z.record(z.string(), jsonObject).optional().describe("For events: your own fields, a JSON Schema each."),
  schema: jsonObject.optional().describe("The JSON Schema of one record."),
  records: z.enum(["one", "many"]).default("many").describe("How many records a document gives."),
  identity: oneOrMany(z.string())
    .optional()
    .describe("The fields that identify a record within its source. A change in any other field is a revision."),
  review: z.boolean().default(true).describe("Whether records wait for a moderator. If not, they are published."),
  usesDate: z
    .boolean()
    .default(false)
    .describe("Whether today's date can change the answer, so that unchanged pages are read again on schedule."),
  limits: providerLimitsSchema.prefault({}),
  batchApi: z
    .boolean()
    .default(false)
    .describe("Whether to use the providers' Batch APIs: half the price, within 24 hours."),
});
export type TaskConfig = z.infer<typeof taskSchema>;

export const tasksSchema = z.record(z.string(), taskSchema);
