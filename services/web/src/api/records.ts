import { type Decided, decide, FLAG_CODES, listRecords, STATUSES, undo } from "@vigie/records";
import { z } from "zod";
import type { WebContext } from "../context.ts";
import { filterSchema } from "../review/filter.ts";
import { loadRecord } from "../review/record-page.tsx";
import { operation, pagingSchema, switchSchema, timeSchema } from "./operation.ts";

const MAX_DECISIONS = 500;

const dataSchema = z.record(z.string(), z.unknown());
const changesSchema = z.array(
  z.object({ field: z.string(), before: z.unknown().optional(), after: z.unknown().optional() }),
);

const recordSchema = z.object({
  id: z.string(),
  task: z.string(),
  status: z.enum(STATUSES),
  version: z.int().describe("Give it with a decision, which is refused if the record has changed since."),
  title: z.string(),
  source: z.string(),
  url: z.string(),
  data: dataSchema.describe("For a published record, the published version."),
  flags: z.array(z.object({ code: z.enum(FLAG_CODES), message: z.string() })),
  needsReview: z.boolean(),
  revision: changesSchema.describe("What its pages have changed since it was published, waiting for a decision."),
  editedFields: z.array(z.string()),
  duplicateIds: z.array(z.string()),
  mergedInto: z.string().optional(),
  links: z.array(z.object({ source: z.string(), url: z.string(), gone: z.boolean() })),
  imageHashes: z.array(z.string()).describe("Each is served at /images/HASH."),
  createdAt: timeSchema,
  updatedAt: timeSchema,
});

const detailSchema = recordSchema.extend({
  evidence: z.array(z.object({ url: z.string(), quote: z.string().optional() })),
  history: z.array(
    z.object({
      at: timeSchema,
      action: z.string(),
      actor: z.string(),
      decisionId: z.string().optional(),
      undone: z.boolean(),
      changes: changesSchema,
    }),
  ),
});

const target = { id: z.string(), version: z.int().optional() };
const decisionSchema = z.discriminatedUnion("action", [
  z.strictObject({ ...target, action: z.enum(["approve", "reject", "reject-like", "dismiss", "reopen"]) }),
  z.strictObject({ ...target, action: z.literal("edit"), changes: dataSchema.describe("Null removes a field.") }),
  z.strictObject({ ...target, action: z.literal("merge"), into: z.strictObject(target) }),
]);

const deciding = {
  method: "post",
  answer: z.object({
    decisionId: z.string().optional().describe("For undoing it. Absent when nothing changed."),
    changed: z.array(recordSchema),
    refused: z.array(
      z.object({ kind: z.enum(["conflict", "not_found", "invalid"]), id: z.string(), message: z.string() }),
    ),
  }),
  statuses: { 200: "All of it was done.", 409: "What is in `refused` was not done. The rest was." },
} as const;

function answer(c: WebContext, decided: Decided): Decided {
  c.status(decided.refused.length > 0 ? 409 : 200);
  return decided;
}

export const recordOperations = [
  operation(
    {
      method: "get",
      path: "/api/records",
      summary: "Records, soonest first",
      query: z.strictObject({
        status: z.enum(STATUSES).optional(),
        needsReview: switchSchema.optional().describe("True gives the review queue."),
        ...filterSchema.shape,
        ...pagingSchema.shape,
      }),
      answer: z.object({ total: z.int(), records: z.array(recordSchema) }),
    },
    ({ env: { db, now, config } }, { query }) => listRecords(db, { ...query, now, timezone: config.timezone }),
  ),
  operation(
    {
      method: "get",
      path: "/api/records/:id",
      summary: "A record, its evidence and its history",
      answer: detailSchema,
    },
    (c) => loadRecord(c, c.req.param("id") ?? ""),
  ),
  operation(
    {
      ...deciding,
      path: "/api/decisions",
      summary: "Approve, reject, edit or merge records, as one step",
      body: z.strictObject({
        decisions: z.array(decisionSchema).min(1).max(MAX_DECISIONS),
        actor: z.string().min(1).max(100).default("api").describe("Who decides, for the history."),
      }),
    },
    async (c, { body: { decisions, actor } }) => answer(c, await decide(c.env.db, decisions, { ...c.env, actor })),
  ),
  operation({ ...deciding, path: "/api/decisions/:id/undo", summary: "Take a decision back" }, async (c) =>
    answer(c, await undo(c.env.db, c.req.param("id") ?? "", { now: c.env.now, actor: "api" })),
  ),
];
