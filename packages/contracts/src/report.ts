import { z } from "zod";
import { runIdSchema } from "./ids.ts";
import { outcomeSchema } from "./outcome.ts";

export const alertKindSchema = z.enum([
  "model_unavailable",
  "answers_unusable",
  "fetch_failing",
  "run_incomplete",
  "nothing_read",
  "run_missing",
  "provider_down",
  "source_stuck",
  "nothing_found",
  "budget",
  "config_invalid",
  "infrastructure_down",
]);
export type AlertKind = z.infer<typeof alertKindSchema>;

export const alertSchema = z.object({
  kind: alertKindSchema,
  level: z.enum(["critical", "warning"]),
  message: z.string(),
});
export type Alert = z.infer<typeof alertSchema>;

export const verdictSchema = z.enum(["healthy", "degraded", "failed"]);
export type Verdict = z.infer<typeof verdictSchema>;

const count = z.int().nonnegative();

export const pageCountsSchema = z.object({
  total: count,
  read: count,
  skipped: count,
  failed: count,
  unread: count,
  unreachable: count,
  lost: count,
});
export type PageCounts = z.infer<typeof pageCountsSchema>;

/** A report without its pages: small enough for an event, whatever the size of the run. */
export const runSummarySchema = z.object({
  runId: runIdSchema,
  verdict: verdictSchema,
  sentToModel: count,
  pages: pageCountsSchema,
  records: z.object({ created: count, updated: count }),
  /** All that hold, notified this time or not. */
  alerts: z.array(alertSchema),
  costUsd: z.number().nonnegative(),
});
export type RunSummary = z.infer<typeof runSummarySchema>;

export const pageResultSchema = z.object({
  source: z.string(),
  url: z.string(),
  outcome: outcomeSchema,
  reason: z.string(),
  /** Records on the page; only a page that was read has it. */
  found: count.optional(),
  /** Caps that were hit, posters that did not load, records that were left out. */
  notes: z.array(z.string()).optional(),
});
export type PageResult = z.infer<typeof pageResultSchema>;

export const runReportSchema = runSummarySchema.extend({ results: z.array(pageResultSchema) });
export type RunReport = z.infer<typeof runReportSchema>;

/** What a dry run read on a page, beside what is stored. */
export const previewSchema = z.array(
  z.object({
    change: z.enum(["new", "changed", "same", "gone"]),
    data: z.record(z.string(), z.unknown()),
    /** The stored data, for a changed record. */
    before: z.record(z.string(), z.unknown()).optional(),
    flags: z.array(z.string()),
  }),
);
export type Preview = z.infer<typeof previewSchema>;
