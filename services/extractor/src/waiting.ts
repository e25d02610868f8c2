import type { ServiceDeps } from "@vigie/bus";
import { createEvent } from "@vigie/contracts";
import { type Running, repeat } from "@vigie/runtime";
import type { Job } from "./job.ts";

interface Wait {
  job: Job;
  reason: string;
  since: number;
}

export interface Waiting extends Running {
  /** Keeps the run's window open during `work`, which may say what it is waiting for. */
  during<Result>(
    job: Job,
    reason: string,
    work: (explain: (reason: string) => void) => Promise<Result>,
  ): Promise<Result>;
}

/** Well within the minute that a monitor which has just started gives a silent run. */
const LONGEST_SILENCE_MS = 30_000;

/** Tells the monitor of work that is knowingly waiting, once for each run and well within its idle time. */
export function startWaiting({ bus, clock, log }: ServiceDeps): Waiting {
  const waits = new Set<Wait>();
  let toldAt = new Map<string, number>();

  const telling = repeat({ what: "reporting waits", everyMs: 250, log }, async () => {
    const [earlier, now] = [toldAt, performance.now()];
    toldAt = new Map();
    for (const { job, reason, since } of [...waits]) {
      const { runId, page } = job.candidate;
      if (toldAt.has(runId)) continue;
      const last = earlier.get(runId) ?? since;
      const isDue = now - last >= Math.min(LONGEST_SILENCE_MS, (job.config.run.idleSeconds * 1000) / 4);
      toldAt.set(runId, isDue ? now : last);
      const time = clock();
      if (isDue)
        await bus.publish(
          createEvent("page.waiting", { runId, time, subject: `${page.id}-${time.getTime()}` }, { page, reason }),
        );
    }
  });

  return {
    ...telling,
    async during(job, reason, work) {
      const wait = { job, reason, since: performance.now() };
      waits.add(wait);
      try {
        return await work((explained) => {
          wait.reason = explained;
        });
      } finally {
        waits.delete(wait);
      }
    },
  };
}
