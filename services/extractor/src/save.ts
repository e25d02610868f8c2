import type { ServiceDeps } from "@vigie/bus";
import type { VigieEvent } from "@vigie/contracts";
import { applyReadings } from "@vigie/records";
import { describeError, grouped } from "@vigie/runtime";
import { type Db, lockForTransaction, putContents, storeOnce, throughOutage } from "@vigie/store";
import type { Conclusion } from "./conclusion.ts";
import { isSuperseded, SUPERSEDED } from "./decide-reading.ts";
import { markReported } from "./deferred/tables.ts";
import type { Job } from "./job.ts";
import { NOTHING_SPENT } from "./model/result.ts";
import { readingOf, settle } from "./settle.ts";
import type { Leases } from "./state/leases.ts";
import { loadKnown, outcomeKey, writePages } from "./state/pages.ts";

export interface Concluded {
  job: Job;
  conclusion: Conclusion;
  /** The documents whose stored Batch API answers it was made from. */
  used?: string[];
}

const keyOf = ({ job: { candidate } }: Concluded) => outcomeKey(candidate.runId, candidate.page.id);
const pageIdOf = ({ job }: Concluded) => job.candidate.page.id;

/** Records, readings, fingerprints and outcomes of several pages, in the one transaction given. */
async function saveIn(trx: Db, pages: readonly Concluded[], dryRun: boolean, now: Date): Promise<VigieEvent[]> {
  // A lease can expire under a stalled extractor, so what was decided under it is checked again under a lock.
  await lockForTransaction(trx, "save pages");
  const known = await loadKnown(
    trx,
    pages.map((page) => ({ runId: page.job.candidate.runId, pageId: pageIdOf(page) })),
  );
  const unsaved = pages.flatMap((page, index) => {
    const { state, outcome } = known[index] ?? {};
    if (outcome) return [];
    const isLate = !dryRun && state && isSuperseded(page.job.candidate, state);
    const conclusion: Conclusion = isLate ? { kind: "skipped", reason: SUPERSEDED } : page.conclusion;
    return { ...page, state, conclusion, reading: readingOf(page.job, state, conclusion) };
  });

  const readings = unsaved.flatMap(({ reading }) => reading ?? []);
  const applied = readings.length > 0 ? await applyReadings(trx, readings, { now, dryRun }) : [];
  const settled = unsaved.map((page) => ({
    key: keyOf(page),
    ...settle(page.job, page.state, page.conclusion, page.reading && applied.shift(), now),
  }));
  if (dryRun)
    await putContents(
      trx,
      settled.flatMap(({ preview }) => preview ?? []),
      now,
    );
  else await writePages(trx, settled);
  await markReported(
    trx,
    unsaved.flatMap(({ used = [] }) => used),
  );
  await storeOnce(
    trx,
    settled.map(({ key, outcome }) => ({ key, event: outcome })),
    now,
  );
  return known.flatMap(({ outcome }) => outcome ?? settled.shift()?.outcome ?? []);
}

/**
 * Returns a function that saves a page and resolves to its outcome, or to the one that its run already had. While
 * the store is down it holds the paid answer; only a save that a live database refuses makes the page `failed`.
 */
export function saver({ db, clock, log }: ServiceDeps, leases: Leases): (page: Concluded) => Promise<VigieEvent> {
  const commit = (pages: readonly Concluded[]) =>
    throughOutage(
      () =>
        db.transaction().execute(async (trx) => {
          const dryRun = pages.some(({ job }) => job.candidate.run.dryRun);
          if (!dryRun) await leases.end(trx, pages.map(pageIdOf));
          return saveIn(trx, pages, dryRun, clock());
        }),
      log,
    );

  async function saveAlone(page: Concluded): Promise<VigieEvent> {
    const [outcome] = await commit([page]).catch((error: unknown) => {
      const { runId } = page.job.candidate;
      log.error({ runId, pageId: pageIdOf(page), error: describeError(error) }, "saving failed");
      const { attempts, costUsd } = "attempts" in page.conclusion ? page.conclusion : NOTHING_SPENT;
      return commit([
        {
          ...page,
          conclusion: { attempts, costUsd, kind: "failed", reason: `Saving failed: ${describeError(error)}` },
        },
      ]);
    });
    if (!outcome) throw new Error("saving gave no outcome");
    return outcome;
  }

  // A group that is refused is saved page by page, so that only the page at fault fails.
  const saveTogether = grouped((pages: readonly Concluded[]) =>
    commit(pages).catch(() => Promise.all(pages.map(saveAlone))),
  );
  return (page) => (page.job.candidate.run.dryRun ? saveAlone(page) : saveTogether(page));
}
