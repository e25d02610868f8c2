import type { Job } from "../job.ts";
import type { Waiting } from "../waiting.ts";

/** Keeps open the windows of runs that have deferred pages, however long the poller is busy with other things. */
export function openWindows(waiting: Waiting) {
  const holds = new Map<string, { at: number; release(): void }>();
  return {
    hold(job: Job): void {
      const { runId } = job.candidate;
      const hold = holds.get(runId) ?? { at: 0, release() {} };
      hold.at = performance.now();
      if (holds.has(runId)) return;
      holds.set(runId, hold);
      const released = new Promise<void>((resolve) => {
        hold.release = resolve;
      });
      void waiting.during(job, "a Batch API job, which may take up to 24 hours", () => released);
    },
    /** Lets go of the runs that were not held again since that time. */
    releaseUnheld(since: number): void {
      for (const [runId, { at, release }] of holds) if (at < since && holds.delete(runId)) release();
    },
  };
}
