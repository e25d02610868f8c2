import { alertSchema, pageCountsSchema, sourceUrl, verdictSchema } from "@vigie/contracts";
import { monthSpend, providerStates } from "@vigie/llm";
import { type CrawlHealth, crawlHealth, openIncidents } from "@vigie/store";
import { z } from "zod";
import { headline } from "../overview/headline.ts";
import { describeSources } from "../sources/queries.ts";
import { operation, pagingSchema, timeSchema } from "./operation.ts";

const crawlSchema = z.object({
  status: z.enum([...verdictSchema.options, "overdue", "no_run_yet"]),
  lastRunAt: timeSchema.optional(),
  lastGoodRunAt: timeSchema.optional(),
  dueAt: timeSchema.optional(),
});

function crawlAnswer({ overdue, lastRun, lastGoodRun, dueAt }: CrawlHealth): z.input<typeof crawlSchema> {
  const status = overdue ? "overdue" : (lastRun?.summary?.verdict ?? "no_run_yet");
  return { status, lastRunAt: lastRun?.openedAt, lastGoodRunAt: lastGoodRun?.openedAt, dueAt };
}

const providerSchema = z.object({
  name: z.string(),
  model: z.string(),
  state: z.enum(["ok", "failing", "stopped", "unused"]),
  lastSuccessAt: timeSchema.optional(),
  lastError: z.object({ class: z.string(), message: z.string(), at: timeSchema }).optional(),
});

const sourceSchema = z.object({
  key: z.string(),
  url: z.string(),
  task: z.string(),
  lastRun: z
    .object({
      ...pageCountsSchema.omit({ total: true }).shape,
      failureStreak: z.int(),
      lastError: z.string().nullable(),
    })
    .optional(),
  lastSuccessAt: timeSchema.optional(),
  lastDay: z.string().optional().describe("Of its last event; 9999-12-31 for a series with no end."),
  costUsd: z.number().describe("Over 30 days."),
});

export const statusOperations = [
  operation(
    {
      method: "get",
      path: "/health/crawl",
      summary: "Whether the pages are being read",
      answer: crawlSchema,
      statuses: { 200: "No run has failed or is overdue.", 503: "The last full run failed, or one is overdue." },
      isPublic: true,
    },
    async (c) => {
      const health = await crawlHealth(c.env.db, c.env.config, c.env.now);
      c.status(health.failed || health.overdue ? 503 : 200);
      return crawlAnswer(health);
    },
  ),
  operation(
    {
      method: "get",
      path: "/api/status",
      summary: "What the overview page shows",
      answer: crawlSchema.extend({
        sentence: z.string(),
        alerts: z.array(alertSchema.extend({ openedAt: timeSchema })),
        providers: z.array(providerSchema),
        spend: z.object({ monthUsd: z.number(), budgetUsd: z.number().optional() }),
      }),
    },
    async ({ env: { db, config, env, now } }) => {
      const health = await crawlHealth(db, config, now);
      return {
        ...crawlAnswer(health),
        sentence: headline(health, now, config.timezone).sentence,
        alerts: await openIncidents(db),
        providers: await providerStates(db, config, env, now),
        spend: { monthUsd: await monthSpend(db, now, config.timezone), budgetUsd: config.budget.monthlyUsd },
      };
    },
  ),
  operation(
    {
      method: "get",
      path: "/api/sources",
      summary: "The configured sources and their health",
      query: z.strictObject(pagingSchema.shape),
      answer: z.object({ total: z.int(), sources: z.array(sourceSchema) }),
    },
    async (c, { query: { limit, offset } }) => {
      const { sources } = c.env.config;
      const described = await describeSources(c.env, sources.slice(offset, offset + limit));
      return {
        total: sources.length,
        sources: described.map((source) => ({
          ...source,
          url: sourceUrl(source),
          lastRun: source.state,
          lastSuccessAt: source.state?.lastSuccessAt ?? undefined,
        })),
      };
    },
  ),
];
