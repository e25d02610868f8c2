import { UsageError } from "@vigie/contracts";
import { hasUnpricedCalls } from "@vigie/llm";
import { type Db, getRun, listRuns, type Run, runReport } from "@vigie/store";
import type { Action } from "../program/action.ts";
import { loadSetup } from "../setup/setup.ts";
import { print, printJson, table } from "../terminal/output.ts";
import { describeReport, dollars } from "../terminal/run-report.ts";
import { withStore } from "../wiring/store.ts";

/** A run in the shape of its report, less the pages. One that is still open has no verdict. */
function summaryOf({
  id,
  openedAt,
  lastEventAt,
  closedAt,
  scope,
  dryRun,
  summary,
  pages,
  sentToModel,
  records,
  costUsd,
}: Run) {
  return {
    runId: id,
    verdict: null,
    sentToModel,
    pages,
    records,
    alerts: [],
    costUsd,
    ...summary,
    openedAt,
    lastEventAt,
    closedAt,
    scope,
    dryRun,
  };
}

function describeRuns(runs: Run[], timeZone: string): string {
  const rows = runs.map(({ id, openedAt, scope = "", dryRun, summary, pages, records, costUsd }) => [
    id,
    openedAt.toLocaleString("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" }),
    dryRun ? `${scope}, dry` : scope,
    summary?.verdict ?? "running",
    pages.read,
    pages.skipped,
    pages.total - pages.read - pages.skipped,
    records.created,
    dollars(costUsd),
  ]);
  return table(["Run", "Started", "Kind", "Verdict", "Read", "Skipped", "Not read", "New", "Cost"], rows);
}

async function showRun(db: Db, runId: string, timeZone: string, json?: boolean): Promise<void> {
  const run = await getRun(db, runId);
  if (!run) throw new UsageError(`There is no run ${runId}; \`vigie runs\` lists them.`);
  const report = run.summary && (await runReport(db, runId));
  const unpriced = await hasUnpricedCalls(db, runId);
  if (json) printJson({ ...summaryOf(run), ...report });
  else
    print(
      report
        ? describeReport(report, { dryRun: run.dryRun, everyPage: true, unpriced }).join("\n")
        : describeRuns([run], timeZone),
    );
}

export const runs: Action<{ json?: boolean; limit: number }> = async ([runId], options) => {
  const setup = await loadSetup(options);
  const { timezone } = setup.config;
  await withStore(setup, async (db) => {
    if (runId !== undefined) return showRun(db, runId, timezone, options.json);
    const latest = await listRuns(db, { limit: options.limit });
    if (options.json) printJson(latest.map(summaryOf));
    else print(latest.length > 0 ? describeRuns(latest, timezone) : "No run yet. Start one with `vigie run`.");
  });
  return 0;
};
