import { z } from "zod";
import { httpUrlSchema } from "./values.ts";

export const webSchema = z.strictObject({
  /** The address at which people reach the web page, sub-path included. Mails link to it. */
  url: httpUrlSchema.optional(),
});

export const publishSchema = z.strictObject({ webhook: z.string().optional() });
