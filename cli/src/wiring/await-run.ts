import { pause, persist } from "@vigie/runtime";
import { deliveryOfRun, getRun, isStoreOutage, listRuns, type Run } from "@vigie/store";
import type { Setup } from "../setup/setup.ts";
import type { Pipeline } from "./pipeline.ts";

const POLL_MS = 40;
const MAX_POLL_MS = 500;
/** Beyond a run's idle time, after which a live monitor would have closed it. */
const MARGIN_MS = 60_000;
const DELIVERY_PATIENCE_MS = 120_000;

/** Each look takes the store from its work, so looks are rare while the end is far, or after a long wait. */
function nextLookMs(run: Run | undefined, elapsedMs: number): number {
  const done = run?.pages.total ?? 0;
  const leftMs =
    (elapsedMs * (Math.max(run?.pagesExpected ?? 0, run?.sourcesExpected ?? 0) - done)) / Math.max(done, 1);
  return Math.min(Math.max(POLL_MS, elapsedMs / 500, Math.min(elapsedMs / 20, leftMs / 2)), MAX_POLL_MS);
}

/**
 * Waits until the monitor has closed a run and tried to send its messages. Returns what could not be delivered.
 * If no monitor is at work it throws: waiting for ever would be one more way of failing in silence.
 */
export async function awaitRun(
  { config, log }: Setup,
  { db, died }: Pipeline,
  runId: string,
  options: { signal?: AbortSignal; onProgress?(run: Run): void },
): Promise<string[]> {
  const signal = AbortSignal.any([died, ...(options.signal ? [options.signal] : [])]);
  const idleMs = config.run.idleSeconds * 1000;
  const ask = <Result>(query: () => Promise<Result>) => {
    signal.throwIfAborted();
    // A deadline, since a timeout signal for each poll would stay in memory until its time had come.
    const deadline = performance.now() + idleMs + MARGIN_MS;
    const isOutage = (error: unknown) => isStoreOutage(error) && performance.now() < deadline;
    return persist(query, { what: "the database", log, isOutage, signal });
  };

  const startedAt = performance.now();
  let [seen, seenAt] = [0, performance.now()];
  for (;;) {
    const run = await ask(() => getRun(db, runId));
    if (run?.summary) break;
    if (run) options.onProgress?.(run);
    const isOverdue = () =>
      performance.now() - seenAt > (run ? idleMs + MARGIN_MS : Math.min(idleMs + 10_000, MARGIN_MS));
    // A run can wait its turn behind another, whose progress then shows that a monitor is at work.
    const active = isOverdue() ? await ask(() => listRuns(db, { limit: 20 })) : run ? [run] : [];
    const latest = Math.max(seen, ...active.map(({ lastEventAt }) => lastEventAt.getTime()));
    if (latest > seen && run) [seen, seenAt] = [latest, performance.now()];
    if (isOverdue()) {
      throw new Error(
        `no monitor has reported on run ${runId}, so nobody knows if it was read; is \`vigie service monitor\` running?`,
      );
    }
    await pause(nextLookMs(run, performance.now() - startedAt), signal);
  }

  for (const since = performance.now(); ; await pause(POLL_MS, signal)) {
    const { untried, errors } = await ask(() => deliveryOfRun(db, runId));
    if (untried === 0) return errors;
    if (performance.now() - since > DELIVERY_PATIENCE_MS) return [...errors, "the monitor has not sent it yet"];
  }
}
