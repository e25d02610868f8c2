import type { Config, ReadCause } from "@vigie/contracts";
import { addDays } from "@vigie/runtime";
import type { ReadingColumns, Row } from "@vigie/store";
import type { Candidate, Job } from "./job.ts";

export type PageState = Row<"current_readings">;

export type Decision =
  | { do: "skip"; reason: string }
  /** The stored answer still holds, but records are made from it under other settings. */
  | { do: "reapply" }
  | {
      do: "read";
      cause: ReadCause /** Whether earlier readings may stand in for all or part of it. */;
      reuse: boolean;
    };

function dueOn(reading: ReadingColumns, { afterDays, settledDays }: Config["reread"]): string {
  return addDays(reading.read_on, reading.settled ? Math.max(settledDays, afterDays) : afterDays);
}

/** Counted in calendar days, so a page read on Monday is due next Monday whatever the minute. */
export function isFresh(reading: ReadingColumns, { task, today, config }: Job): boolean {
  return !task.usesDate || today < dueOn(reading, config.reread);
}

/** Whether the page's records already follow a later snapshot than this one. */
export function isSuperseded({ fetchedAt, snapshotHash }: Candidate, state: PageState): boolean {
  const time = new Date(fetchedAt);
  return time < state.fetched_at || (time < state.seen_at && snapshotHash !== state.snapshot_hash);
}

export const SUPERSEDED = "Superseded: a later snapshot of this page has been read";

export function decideReading(job: Job, state: PageState | undefined): Decision {
  const { force, dryRun } = job.candidate.run;
  if (!state) return { do: "read", cause: "new", reuse: false };
  const superseded = isSuperseded(job.candidate, state);
  if (superseded && !dryRun) return { do: "skip", reason: SUPERSEDED };
  if (force) return { do: "read", cause: "forced", reuse: false };
  const reuse = !superseded;
  if (state.prompt_hash !== job.promptHash) return { do: "read", cause: "instructions", reuse };
  if (state.fingerprint !== job.fingerprint) return { do: "read", cause: "changed", reuse };
  if (!isFresh(state, job)) return { do: "read", cause: "expired", reuse: false };
  if (state.settings_hash !== job.settingsHash) return { do: "reapply" };
  const due = job.task.usesDate ? `; due again on ${dueOn(state, job.config.reread)}` : "";
  return { do: "skip", reason: `Unchanged since its reading of ${state.read_on}${due}` };
}

/** Whether a whole reading settles the page if it finds nothing new: it must be the scheduled one, or confirm it. */
export function maySettle(job: Job, state: PageState | undefined): boolean {
  if (!state || state.prompt_hash !== job.promptHash) return false;
  return !isFresh(state, job) || (state.settled && state.fingerprint === job.fingerprint);
}
