import {
  alertSchema,
  attemptSchema,
  outcomeSchema,
  pageResultSchema,
  readCauseSchema,
  runIdSchema,
  runRequestSchema,
  runScopeSchema,
  runSummarySchema,
} from "@vigie/contracts";
import { listRuns, type Run, runPages, runReport } from "@vigie/store";
import { z } from "zod";
import type { WebContext } from "../context.ts";
import { findRun, requestRun, waitForVerdict } from "../runs/request.ts";
import { operation, pagingSchema, switchSchema, timeSchema } from "./operation.ts";

const runSchema = runSummarySchema.partial().extend({
  runId: runIdSchema,
  url: z.string(),
  state: z.enum(["requested", "running", "closed"]).describe("Only a closed run has a verdict."),
  scope: runScopeSchema.optional(),
  trigger: runRequestSchema.shape.trigger.optional(),
  dryRun: z.boolean().optional(),
  openedAt: timeSchema.optional(),
  closedAt: timeSchema.optional(),
  pagesExpected: z.int().optional(),
  alerts: z.array(alertSchema).optional(),
  results: z.array(pageResultSchema).optional().describe("Only in the answer to `wait=true`."),
});

const pageSchema = pageResultSchema.extend({
  found: z.int().nullable(),
  cause: readCauseSchema.nullable().describe("Why it could not be skipped."),
  changes: z.object({ added: z.array(z.string()), removed: z.array(z.string()) }).nullable(),
  attempts: z.array(attemptSchema),
  costUsd: z.number(),
});

function runAnswer(c: WebContext, runId: string, run?: Run): z.input<typeof runSchema> {
  const state = run?.summary ? "closed" : run?.startedAt ? "running" : "requested";
  return { ...run, ...run?.summary, runId, url: `${c.env.root}/api/runs/${runId}`, state };
}

const idOf = (c: WebContext) => runIdSchema.parse(c.req.param("id"));

export const runOperations = [
  operation(
    {
      method: "post",
      path: "/api/runs",
      summary: "Start a run",
      query: z.strictObject({ wait: switchSchema.default(false).describe("Answer only once the run has closed.") }),
      body: z.strictObject({
        sources: z.array(z.string()).default([]).describe("Keys of configured sources. Default: all."),
        force: z.boolean().default(false).describe("Read pages again even if they have not changed."),
      }),
      answer: runSchema,
      statuses: {
        202: "Requested. Nothing has been read yet.",
        200: "With `wait`: the run was healthy or degraded.",
        503: "With `wait`: the run failed. If it could not be judged, the body is an error.",
      },
    },
    async (c, { query, body }) => {
      const id = await requestRun(c.env, body);
      c.header("Location", `${c.env.base}/api/runs/${id}`);
      c.status(202);
      if (!query.wait) return runAnswer(c, id);
      const run = await waitForVerdict(c.env, id, c.req.raw.signal);
      const report = await runReport(c.env.db, id);
      c.status(report.verdict === "failed" ? 503 : 200);
      return { ...runAnswer(c, id, run), ...report };
    },
  ),
  operation(
    {
      method: "get",
      path: "/api/runs",
      summary: "Runs, newest first",
      query: z.strictObject({
        limit: pagingSchema.shape.limit,
        before: runIdSchema.optional().describe("The last run of the previous page."),
      }),
      answer: z.object({ runs: z.array(runSchema) }),
    },
    async (c, { query }) => ({ runs: (await listRuns(c.env.db, query)).map((run) => runAnswer(c, run.id, run)) }),
  ),
  operation({ method: "get", path: "/api/runs/:id", summary: "A run and its progress", answer: runSchema }, async (c) =>
    runAnswer(c, idOf(c), await findRun(c.env, idOf(c))),
  ),
  operation(
    {
      method: "get",
      path: "/api/runs/:id/pages",
      summary: "What became of each page of a run",
      query: z.strictObject({ ...pagingSchema.shape, outcome: outcomeSchema.optional() }),
      answer: z.object({ total: z.int(), pages: z.array(pageSchema) }),
    },
    async (c, { query }) => {
      const run = await findRun(c.env, idOf(c));
      return { total: run?.pages[query.outcome ?? "total"] ?? 0, pages: await runPages(c.env.db, idOf(c), query) };
    },
  ),
];
