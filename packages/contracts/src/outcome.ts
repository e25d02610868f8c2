import { z } from "zod";

export const outcomeSchema = z.enum(["read", "skipped", "failed", "unread", "unreachable", "lost"]);
export type Outcome = z.infer<typeof outcomeSchema>;

const errorClassSchema = z.enum([
  "transient",
  "rate_limit",
  "quota",
  "auth",
  "misconfigured",
  "page_rejected",
  "unusable",
]);
export type ErrorClass = z.infer<typeof errorClassSchema>;

/** What came of turning to one provider for one request, its retries included. */
export const attemptSchema = z.object({
  provider: z.string(),
  model: z.string(),
  /** `passed_over`: it cannot do this job. `budget`: the month's budget forbade asking. */
  result: z.enum([...errorClassSchema.options, "answered", "passed_over", "budget"]),
  /** The provider's error, or why it was not asked. */
  message: z.string().optional(),
  /** HTTP requests made; 0 when the provider was already known to be stopped. */
  calls: z.int().nonnegative(),
  latencyMs: z.number().nonnegative(),
});
export type Attempt = z.infer<typeof attemptSchema>;

/** A published event of the coming days that its page no longer shows as it was published. */
export const noticeSchema = z.object({
  recordId: z.string(),
  title: z.string(),
  start: z.string(),
  change: z.enum(["cancelled", "postponed", "moved", "gone"]),
  movedTo: z.string().optional(),
});
export type Notice = z.infer<typeof noticeSchema>;

export const recordCountsSchema = z.object({
  /** Records that the page holds, ended events left out. */
  found: z.int().nonnegative(),
  created: z.int().nonnegative(),
  /** Revised in more than wording. */
  updated: z.int().nonnegative(),
});
export type RecordCounts = z.infer<typeof recordCountsSchema>;

/** Why a page could not be skipped. */
export const readCauseSchema = z.enum(["new", "changed", "instructions", "expired", "forced"]);
export type ReadCause = z.infer<typeof readCauseSchema>;
