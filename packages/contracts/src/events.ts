import { z } from "zod";
import { hashSchema, pageRefSchema, runIdSchema } from "./ids.ts";
import { attemptSchema, noticeSchema, outcomeSchema, readCauseSchema, recordCountsSchema } from "./outcome.ts";
import { alertKindSchema, alertSchema, runSummarySchema } from "./report.ts";

const SCHEMA_VERSION = 1;

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({
    id: z.string().min(1),
    type: z.literal(type),
    version: z.literal(SCHEMA_VERSION),
    runId: runIdSchema,
    time: z.iso.datetime(),
    ...shape,
  });
}

export const runRequestSchema = z.object({
  trigger: z.enum(["schedule", "command", "web"]),
  /** Source keys. With no keys and no addresses, the run covers every configured source. */
  sources: z.array(z.string()).default([]),
  urls: z.array(z.string()).default([]),
  force: z.boolean().default(false),
  dryRun: z.boolean().default(false),
  /** Takes that run's candidates in place of fetching; an empty `only` takes them all. */
  replay: z.object({ runId: runIdSchema, only: z.array(outcomeSchema) }).optional(),
});
export type RunRequest = z.infer<typeof runRequestSchema>;

/** What a run fixes when it starts. It travels with the work, so that no handler depends on the order of events. */
const runSettingsSchema = z.object({ configHash: hashSchema, force: z.boolean(), dryRun: z.boolean() });

export const runScopeSchema = z.enum(["full", "partial", "replay"]);
export type RunScope = z.infer<typeof runScopeSchema>;

const notes = z.array(z.string());
const outcome = { page: pageRefSchema, reason: z.string(), notes };
const asked = {
  ...outcome,
  attempts: z.array(attemptSchema),
  /** This page's share of the requests it was in. */
  costUsd: z.number().nonnegative(),
};
const applied = {
  records: recordCountsSchema,
  notices: z.array(noticeSchema),
  /** A dry run's `Preview`, in the content store. */
  previewHash: hashSchema.optional(),
};

export const eventSchema = z.discriminatedUnion("type", [
  event("run.requested", { request: runRequestSchema }),
  event("run.started", {
    run: runSettingsSchema,
    scope: runScopeSchema,
    trigger: runRequestSchema.shape.trigger,
    replayOf: runIdSchema.optional(),
    /** The sources to expect, as `[{ key, url }]` in the content store: thousands would not fit an event. */
    sourcesHash: hashSchema,
    sourceCount: z.int().nonnegative(),
    idleSeconds: z.number().positive(),
    /** Why the run could not be planned, such as an unknown source key. It then has no sources. */
    problem: z.string().optional(),
  }),
  event("source.due", { run: runSettingsSchema, source: z.string() }),
  event("source.fetched", { source: z.string(), pages: z.int().nonnegative(), notes }),
  event("page.candidate", {
    run: runSettingsSchema,
    page: pageRefSchema,
    snapshotHash: hashSchema,
    fetchedAt: z.iso.datetime(),
    notes,
  }),
  event("page.unreachable", outcome),
  /** Work on this page is knowingly waiting: its run's window stays open for the idle time after this event. */
  event("page.waiting", { page: pageRefSchema, reason: z.string() }),
  event("page.read", {
    ...asked,
    ...applied,
    by: z.enum(["model", "parser"]),
    cause: readCauseSchema,
    /** A few of the lines that came and went since the last reading. */
    changes: z.object({ added: z.array(z.string()), removed: z.array(z.string()) }).optional(),
  }),
  event("page.skipped", {
    ...outcome,
    /** Set when stored answers were applied again, or a removed section flagged its records. */
    ...z.object(applied).partial().shape,
    /** What the page's last whole reading cost. */
    savedUsd: z.number().nonnegative(),
  }),
  event("page.failed", asked),
  event("page.unread", asked),
  /** `revision` counts from 1, and grows each time a late outcome amends the report. */
  event("run.closed", { summary: runSummarySchema, revision: z.int().positive() }),
  /** Sent again for an incident that worsens. `subjects` are the sources or providers concerned. */
  event("alert.raised", { incidentId: z.string(), alert: alertSchema, subjects: z.array(z.string()).optional() }),
  event("alert.resolved", { incidentId: z.string(), kind: alertKindSchema }),
]);

export type VigieEvent = z.infer<typeof eventSchema>;
export type EventType = VigieEvent["type"];
export type EventOf<Type extends EventType> = Extract<VigieEvent, { type: Type }>;
export type OutcomeEvent = EventOf<"page.read" | "page.skipped" | "page.failed" | "page.unread" | "page.unreachable">;
export type EventBody<Type extends EventType> = Omit<EventOf<Type>, "id" | "type" | "version" | "runId" | "time">;

export const runSourcesSchema = z.array(z.object({ key: z.string(), url: z.string() }));
export type RunSources = z.infer<typeof runSourcesSchema>;

/**
 * `subject` tells apart the events of one type in one run: a page id, a source key, a revision. Equal
 * arguments give an equal id, which is what lets the bus drop a repeated publication.
 */
export function createEvent<Type extends EventType>(
  type: Type,
  at: { runId: string; time: Date; subject?: string },
  body: EventBody<Type>,
): EventOf<Type> {
  // The id is sent as a NATS header, which must be plain ASCII on one line.
  const id = `${type}:${at.runId}${at.subject === undefined ? "" : `:${encodeURIComponent(at.subject)}`}`;
  return { id, type, version: SCHEMA_VERSION, runId: at.runId, time: at.time.toISOString(), ...body } as EventOf<Type>;
}

/** The outcome that an event reports, if it reports one. */
export function isOutcomeEvent(event: VigieEvent): event is OutcomeEvent {
  return event.type.startsWith("page.") && event.type !== "page.candidate" && event.type !== "page.waiting";
}
