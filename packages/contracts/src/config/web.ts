import { z } from "zod";
import { httpUrlSchema } from "./values.ts";

export const webSchema = z.strictObject({
  url: httpUrlSchema
    .refine(
      (url) => /^https?:\/\/[^/?#@]+[\w/.~%-]*$/i.test(url),
      "write the address alone, such as https://example.org/vigie, with no password, ? or #",
    )
    .optional()
    .describe("The address at which people reach the web page, sub-path included. Mails and feeds link to it."),
  title: z.string().min(1).optional().describe('The name of the public agenda and its feeds. Default: "Agenda".'),
  proxies: z
    .int()
    .nonnegative()
    .default(0)
    .describe("How many reverse proxies stand in front, each adding to X-Forwarded-For. At 0 that header is ignored."),
});

export const publishSchema = z.strictObject({
  webhook: z
    .string()
    .regex(/^(https?:\/\/[^\s/]|\$\{\w+\})\S*$/i, "write a full address, starting with https://, or a variable")
    .optional()
    .describe("Receives every change to the published records, signed. It may name environment variables."),
});
