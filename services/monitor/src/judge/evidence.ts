import type { Attempt, Outcome } from "@vigie/contracts";
import type { Run } from "@vigie/store";

/** A page is stuck after this many runs in a row in which it was neither read nor skipped. */
export const STUCK_RUNS = 3;
/** With fewer sources than this, finding nothing is no surprise. */
export const ENOUGH_SOURCES = 5;

export type SourceTally = Record<"total" | "good" | "unreachable" | "lost" | "found", number>;

export interface AttemptTally {
  provider: string;
  result: Attempt["result"];
  pages: number;
  calls: number;
  /** The most frequent one. */
  message: string | null;
}

/** The pages of one source that share an outcome and a reason. */
export interface ProblemTally {
  outcome: Outcome;
  source: string;
  url: string;
  reason: string;
  pages: number;
}

export interface StuckPages extends ProblemTally {
  runs: number;
  since: Date;
  inThisRun: boolean;
}

/** All that a run is judged on. */
export interface Evidence {
  run: Run;
  sources: ReadonlyMap<string, SourceTally>;
  /** In the order of the chain. */
  attempts: AttemptTally[];
  /** The largest few groups of each outcome. */
  problems: ProblemTally[];
  stuck: StuckPages[];
  /** Absent when the configuration lists none, and takes them from the environment. */
  providers?: string[];
  budget?: { spentUsd: number; monthlyUsd: number };
  /** Absent when too few sources were read to tell. `barrenDays`: how long pages have changed to no effect. */
  harvest?: { sources: number; hasCurrentRecord: boolean; barrenDays: number };
}
