import { z } from "zod";
import { httpUrlSchema, oneOrMany } from "./values.ts";

/** `owner@example.org` or `Name <owner@example.org>`. The mail server is the judge of the rest. */
const mailbox = z
  .string()
  .max(320)
  // Not .regex(): the pattern would go into the JSON Schema, where a validator may read it without the u flag.
  .refine((value) => /^[^@\p{Cc}]+@[^\p{Cc}]+$/u.test(value), "write a mail address, such as owner@example.org");

const secretUrl = z
  .string()
  .refine(
    (value) => /\$\{\w+\}/.test(value) || httpUrlSchema.safeParse(value).success,
    `write a full address, starting with https://, or \${NAME} to take it from the environment`,
  );

const settingsSchema = z.strictObject({
  email: z
    .strictObject({
      to: oneOrMany(mailbox)
        .refine((addresses) => addresses.length > 0, "give at least one address")
        .describe("Who is mailed: one address or a list."),
      from: mailbox.describe("The sender, which the mail server must allow."),
    })
    .optional()
    .describe("Mails alerts through the server in SMTP_URL."),
  webhook: secretUrl.optional().describe("Posts alerts to Slack, Discord, ntfy or any address that takes JSON."),
  webhookFormat: z
    .enum(["slack", "discord", "ntfy", "json"], { error: "write slack, discord, ntfy or json" })
    .optional()
    .describe("What the webhook is sent. Default: told from its address."),
  heartbeat: secretUrl.optional().describe("A dead man's switch, requested after each full run that did not fail."),
  digest: z
    .literal(["off", "daily", "weekly", true, false], { error: "write off, daily or weekly" })
    .optional()
    .describe("Mails the records that wait for review at 08:00, daily or on Mondays. Default: off."),
  expectRunEveryHours: z
    .number()
    .positive()
    .max(24 * 366)
    .optional()
    .describe("Raises run_missing when runs started from outside, by cron for example, stop coming."),
  outageSeconds: z
    .number()
    .positive()
    .optional()
    .describe("How long the bus or the database may be down before an alert. Default: 120."),
});
export type AlertSettings = z.infer<typeof settingsSchema>;

export const alertsSchema = z
  .union([z.literal("none"), settingsSchema], { error: "give email or webhook under alerts, or write alerts: none" })
  .describe("Where alerts go, or `none` to run on a schedule without any.");
export type AlertsConfig = z.infer<typeof alertsSchema>;

export function alertSettings({ alerts }: { alerts?: AlertsConfig }): AlertSettings {
  return alerts === undefined || alerts === "none" ? {} : alerts;
}
