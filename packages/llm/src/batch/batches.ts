import { createBudget } from "../spend/budget.ts";
import type { BatchDeps } from "./deps.ts";
import { followJob } from "./follow.ts";
import { submitQueued } from "./submit.ts";
import { loadJobs } from "./tables.ts";

export { hasBatchApi } from "./progress.ts";
export { dropRequests, queueRequests } from "./tables.ts";

/**
 * Takes the queued requests and their jobs one step further, and returns whether anything came of it. One replica at
 * a time should call it. It may be killed at any point: all that it knows is in the store.
 */
export async function advanceBatches(deps: BatchDeps, stopping: AbortSignal): Promise<boolean> {
  const round = { ...deps, stopping, budget: createBudget(deps) };
  let moved = false;
  for (const job of await loadJobs(deps.db)) {
    if (job.check_at <= deps.clock() && (await followJob(round, job))) moved = true;
  }
  return (await submitQueued(round)) || moved;
}
