import { outcomeSchema, previewSchema, type RunRequest, runRequested, UsageError } from "@vigie/contracts";
import { planRun } from "@vigie/fetcher/plan-run";
import { hasUnpricedCalls, NO_PROVIDER } from "@vigie/llm";
import { type Db, getJsonContent, getRun, runPages, runReport } from "@vigie/store";
import type { Action } from "../program/action.ts";
import { alertsOfOneRun } from "../setup/check-alerts.ts";
import { loadSetup, type Setup } from "../setup/setup.ts";
import { plain, print, printError, printJson } from "../terminal/output.ts";
import { progressLine } from "../terminal/progress.ts";
import { describePreviews, describeReport } from "../terminal/run-report.ts";
import { awaitRun } from "../wiring/await-run.ts";
import { type Pipeline, withPipeline } from "../wiring/pipeline.ts";
import { pushPublishedChanges } from "../wiring/push-changes.ts";
import { terminationSignal } from "../wiring/signals.ts";

interface Options {
  force?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

async function previewsOf(db: Db, runId: string) {
  const previews = [];
  for (const { source, url, previewHash } of await runPages(db, runId)) {
    if (previewHash) previews.push({ source, url, records: await getJsonContent(db, previewHash, previewSchema) });
  }
  return previews;
}

/** Asks for a run, waits for its verdict, prints its report, and returns the exit status. */
export async function performRun(
  setup: Setup,
  pipeline: Pipeline,
  request: Partial<RunRequest>,
  { force, dryRun, json, signal }: Options & { signal?: AbortSignal },
): Promise<number> {
  const { db } = pipeline;
  const requested = runRequested({ trigger: "command", ...request, force, dryRun }, setup.clock());
  const { runId } = requested;
  const progress = progressLine();
  await pipeline.publish(requested);
  const undelivered = await awaitRun(setup, pipeline, runId, { signal, onProgress: progress.show }).finally(
    progress.clear,
  );
  const problem = (await getRun(db, runId))?.problem;
  if (problem) throw new UsageError(problem);

  const report = await runReport(db, runId);
  const previews = dryRun ? await previewsOf(db, runId) : undefined;
  if (json) printJson({ ...report, previews });
  else
    print(
      [
        ...describePreviews(previews ?? []),
        ...describeReport(report, { dryRun, unpriced: await hasUnpricedCalls(db, runId) }),
      ].join("\n"),
    );
  if (report.results.some(({ reason }) => reason === NO_PROVIDER))
    printError("\nvigie: There is no model key. Put ANTHROPIC_API_KEY or OPENAI_API_KEY in .env, and run again.");
  for (const error of undelivered)
    printError(`vigie: an alert could not be delivered, and will be tried again: ${plain(error)}`);
  if (!dryRun) await pushPublishedChanges(setup, db);
  return report.verdict === "failed" || undelivered.length > 0 ? 1 : 0;
}

export const run: Action<Options & { source?: string[] }> = async (urls, options) => {
  const setup = await loadSetup(options, { check: options.dryRun ? undefined : alertsOfOneRun });
  const request = { urls, sources: options.source ?? [] };
  // Running services go by their own configuration, which this machine need not have.
  if (setup.deployment.kind !== "services" || setup.configPath) {
    const { problem } = planRun(request, setup.config);
    if (problem) throw new UsageError(problem);
  }
  return withPipeline(setup, (pipeline) =>
    performRun(setup, pipeline, request, { ...options, signal: terminationSignal() }),
  );
};

const REPLAYABLE = outcomeSchema.exclude(["unreachable"]);

export const replay: Action<Options & { only?: string }> = async ([runId = ""], options) => {
  const only = (options.only?.split(",") ?? []).map((word) => {
    const outcome = REPLAYABLE.safeParse(word.trim().toLowerCase()).data;
    if (!outcome) throw new UsageError(`--only takes ${REPLAYABLE.options.join(", ")}, not "${word}"`);
    return outcome;
  });
  const setup = await loadSetup(options, { check: options.dryRun ? undefined : alertsOfOneRun });
  return withPipeline(setup, async (pipeline) => {
    if (!(await getRun(pipeline.db, runId)))
      throw new UsageError(`There is no run ${runId}; \`vigie runs\` lists them.`);
    return performRun(setup, pipeline, { replay: { runId, only } }, { ...options, signal: terminationSignal() });
  });
};
