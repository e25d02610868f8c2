import type { ServiceDeps } from "@vigie/bus";
import { advanceBatches } from "@vigie/llm";
import { taskOf } from "@vigie/records";
import { describeError, grouped, inBackground, pause, type Running } from "@vigie/runtime";
import { type Candidate, type Job, jobOf } from "../job.ts";
import { acceptAnswer } from "../model/ask-documents.ts";
import { relevanceTask } from "../model/relevance.ts";
import type { Leases } from "../state/leases.ts";
import type { Waiting } from "../waiting.ts";
import type { AnswerContext } from "./ask-later.ts";
import { type Handlers, resumeReady } from "./resume.ts";
import { deferredRuns, dropFinished, hasReported, hasUnanswered, saveDeferred } from "./tables.ts";
import { openWindows } from "./windows.ts";

export interface Poller extends Running {
  /** Stores a page to be handled again once the request has its answer, and ends its lease. */
  defer(job: Job, waitsOn: string): Promise<void>;
}

interface Parts extends Handlers {
  leases: Leases;
  waiting: Waiting;
}

/** Taken like a page's, so that one replica polls at a time. */
const LEASE = "batch poller";
const [SOONEST_MS, LATEST_MS] = [250, 5000];

/** Submits what is queued, collects what has ended, and gives deferred pages their outcomes. */
export function startPoller(deps: ServiceDeps, parts: Parts): Poller {
  const { leases, waiting, configOf } = parts;
  const { db, clock, log } = deps;
  const windows = openWindows(waiting);
  let activeAt = Number.NEGATIVE_INFINITY;

  async function accept(context: unknown, answer: unknown) {
    const { configHash, task, count } = context as AnswerContext;
    return acceptAnswer(
      answer,
      task === undefined ? relevanceTask : taskOf((await configOf(configHash)).config, task),
      count,
    );
  }

  async function tidy(): Promise<void> {
    if (await hasReported(db)) await dropFinished(db, clock());
  }

  async function poll(stopping: AbortSignal): Promise<void> {
    await tidy();
    const since = performance.now();
    const runs = await deferredRuns(db);
    for (const candidate of runs) windows.hold(jobOf(candidate, await configOf(candidate.run.configHash), clock()));
    windows.releaseUnheld(since);
    if ((runs.length === 0 && !(await hasUnanswered(db))) || !(await leases.take(LEASE))) return;
    try {
      const advanced = await advanceBatches({ ...deps, accept }, stopping);
      const resumed = await resumeReady(deps, parts, stopping);
      if (advanced || resumed || activeAt < 0) activeAt = performance.now();
    } finally {
      await leases.end(db, [LEASE]).finally(() => leases.drop(LEASE));
    }
  }

  const polling = inBackground(async (stopping) => {
    let lastError: string | undefined;
    while (!stopping.aborted) {
      const error = await poll(stopping).then(() => undefined, describeError);
      if (error && error !== lastError && !stopping.aborted)
        log.error({ error }, "polling Batch APIs failed; trying again");
      lastError = error;
      // The longer nothing has happened, the longer the pause. A page deferred meanwhile cuts it short.
      const polledAt = performance.now();
      do await pause(SOONEST_MS, stopping);
      while (!stopping.aborted && performance.now() - polledAt < Math.min((polledAt - activeAt) / 5, LATEST_MS));
    }
    windows.releaseUnheld(Number.POSITIVE_INFINITY);
    await tidy().catch((error: unknown) => log.warn({ error: describeError(error) }, "used answers are kept for now"));
  });

  const store = grouped(async (pages: readonly { candidate: Candidate; waitsOn: string }[]) => {
    await db.transaction().execute(async (trx) => {
      await saveDeferred(trx, pages);
      await leases.end(
        trx,
        pages.map(({ candidate }) => candidate.page.id),
      );
    });
    return pages;
  });

  return {
    ...polling,
    async defer(job, waitsOn) {
      await store({ candidate: job.candidate, waitsOn });
      windows.hold(job);
      activeAt = performance.now();
    },
  };
}
