import { z } from "zod";
import { alertsSchema } from "./alerts.ts";
import { budgetSchema, providerSchema } from "./provider.ts";
import { fetchSchema, sourceSchema } from "./source.ts";
import { tasksSchema } from "./task.ts";
import { timeZoneSchema } from "./values.ts";
import { publishSchema, webSchema } from "./web.ts";

const days = z.int().positive();

/** Parsing its own output changes nothing, since a run pins the parsed configuration as JSON and parses it again. */
export const configSchema = z
  .strictObject({
    timezone: timeZoneSchema
      .default(() => Intl.DateTimeFormat().resolvedOptions().timeZone)
      .describe("The zone of the schedule, of today's date and of times that name none. Default: the machine's."),
    locale: z.enum(["en", "fr"]).default("en").describe("The language of mails and public pages."),
    schedule: z.string().optional().describe('When to run, as a cron expression such as "0 11 * * *".'),
    providers: z.array(providerSchema).default([]).describe("Models, tried in order."),
    sources: z.array(sourceSchema).default([]).describe("Pages, calendars, feeds and files to read."),
    tasks: tasksSchema.default({}).describe("What to extract. `events` is built in."),
    alerts: alertsSchema.optional(),
    publish: publishSchema.prefault({}),
    web: webSchema.prefault({}),
    budget: budgetSchema.prefault({}),
    reread: z
      .strictObject({
        afterDays: days.default(7).describe("Calendar days after which an unchanged page is read again."),
        settledDays: days.default(28).describe("The same, once such a re-read found nothing new."),
      })
      .prefault({}),
    fetch: fetchSchema.prefault({}),
    run: z
      .strictObject({
        idleSeconds: z.number().positive().default(900).describe("Silence after which a run's open pages are lost."),
      })
      .prefault({}),
    retention: z
      .strictObject({
        days: days.default(30).describe("How long events and snapshots are kept, and so how far back a replay goes."),
        outcomeDays: days.default(400).describe("How long runs and the outcomes of their pages are kept."),
      })
      .prefault({}),
  })
  .superRefine((config, context) => {
    const mistake = (path: PropertyKey[], message: string) => context.addIssue({ code: "custom", path, message });
    for (const index of repeated(config.sources.map((source) => source.key))) {
      mistake(["sources", index], "an earlier source has the same key or address; remove one, or give it its own key");
    }
    for (const index of repeated(config.providers.map((provider) => provider.name))) {
      mistake(["providers", index], "an earlier provider has the same name; give this one its own");
    }
    config.sources.forEach(({ task }, index) => {
      if (task === "events" || Object.hasOwn(config.tasks, task)) return;
      mistake(["sources", index, "task"], `no task is named "${task}"; define it under tasks`);
    });
  });

export type Config = z.infer<typeof configSchema>;

/** The configuration as its file stands now; after a broken edit, the last good one and what is wrong. */
export type ConfigSource = () => Promise<{ config: Config; problem?: string }>;

function repeated(names: string[]): number[] {
  const seen = new Set<string>();
  return names.flatMap((name, index) => (seen.size === seen.add(name).size ? [index] : []));
}
