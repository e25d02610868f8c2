import { createEvent, type RunSummary } from "@vigie/contracts";
import { type Db, json } from "@vigie/store";
import { applyObservation, lockIncidents } from "../incidents/apply.ts";
import { judgeRun } from "../judge/judge-run.ts";
import { recoveriesOf } from "../judge/recovery.ts";
import { alertOf } from "../messages/explain.ts";
import type { Moment } from "../moment.ts";
import { enqueueEvents, replaceHeartbeat, retryAtOnce } from "../outbox/enqueue.ts";
import type { RunRow } from "../tally/counts.ts";
import { gatherEvidence } from "./gather-evidence.ts";
import { gapsOf, markLost } from "./lost-pages.ts";
import { noticesOfRun } from "./notices.ts";
import { updatePageStates } from "./page-states.ts";

/**
 * Judges a run, and commits its report, its incidents and its outgoing messages together. It does nothing when another
 * replica was first, or when pages are missing and `givesUp`, asked under the run's lock, says to wait for them.
 */
export function closeRun(
  db: Db,
  runId: string,
  givesUp: (run: RunRow) => boolean,
  moment: Moment,
): Promise<RunSummary | undefined> {
  return db.transaction().execute(async (trx) => {
    const before = await trx.selectFrom("runs").selectAll().where("id", "=", runId).forUpdate().executeTakeFirst();
    if (!before?.unjudged) return undefined;
    const gaps = await gapsOf(trx, before);
    if (gaps.waiting + gaps.unseen.length > 0 && !givesUp(before)) return undefined;

    const run = { ...before, lost: await markLost(trx, before, gaps, moment.now) };
    await lockIncidents(trx);
    if (!run.dry_run) await updatePageStates(trx, run);
    const evidence = await gatherEvidence(trx, run, moment);
    const { verdict, findings } = judgeRun(evidence);
    const { sentToModel, pages, records, costUsd } = evidence.run;
    const alerts = findings.map((finding) => alertOf(finding, moment));
    const summary = { runId, verdict, sentToModel, pages, records, alerts, costUsd };
    const revision = run.revision + 1;
    await saveClosure(trx, run, summary, revision, moment.now);
    const at = { runId, time: moment.now, subject: `${revision}` };
    await enqueueEvents(trx, [createEvent("run.closed", at, { summary, revision })], moment.now);
    // A command that named an unknown source or run is told so itself, as wrong usage.
    const isMisuse = run.problem !== null && run.trigger === "command" && run.scope !== "full";
    if (run.dry_run || isMisuse) return summary;

    await retryAtOnce(trx);
    const observation = { findings, clears: recoveriesOf(evidence), time: run.started_at ?? run.opened_at, runId };
    await applyObservation(trx, observation, moment, { summary, notices: await noticesOfRun(trx, run, moment.now) });
    const wasGood = run.verdict !== null && run.verdict !== "failed";
    if (run.scope === "full" && !wasGood) await replaceHeartbeat(trx, summary, moment);
    return summary;
  });
}

export async function saveClosure(trx: Db, run: RunRow, summary: RunSummary, revision: number, time: Date) {
  await trx
    .updateTable("runs")
    .set({
      lost: run.lost,
      verdict: summary.verdict,
      summary: json(summary),
      revision,
      closed_at: run.closed_at ?? time,
      unjudged: false,
    })
    .where("id", "=", run.id)
    .execute();
}
