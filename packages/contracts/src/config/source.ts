import { z } from "zod";
import { timeZoneSchema } from "./values.ts";

/** The key of a source given by its address alone. */
export function keyOfUrl(url: string): string {
  return url.replace(/^[a-z]+:\/\//i, "").replace(/\/$/, "");
}

const longForm = z
  .strictObject({
    key: z.string().min(1).optional(),
    url: z.url({ protocol: /^(https?|webcal)$/, error: "write a full address, starting with https://" }).optional(),
    file: z.string().optional(),
    task: z.string().default("events"),
    gate: z.string().optional(),
    timezone: timeZoneSchema.optional(),
    defaults: z.record(z.string(), z.json()).default({}),
    autoPublish: z.boolean().default(false),
  })
  .refine((source) => (source.url === undefined) !== (source.file === undefined), "give either url or file")
  .transform((source) => ({ ...source, key: source.key ?? source.file ?? keyOfUrl(source.url ?? "") }));

export const sourceSchema = z.preprocess((value) => (typeof value === "string" ? { url: value } : value), longForm);
export type SourceConfig = z.infer<typeof sourceSchema>;

/** The address under which a source is reported. */
export function sourceUrl(source: SourceConfig): string {
  return source.url ?? `file:${source.file}`;
}

export const fetchSchema = z.strictObject({ allowPrivate: z.array(z.string()).default([]) });
export type FetchConfig = z.infer<typeof fetchSchema>;
