import type { Alert, AlertKind, Attempt } from "@vigie/contracts";

/** One line of proof. Its text comes from outside: a provider's error, a page's reason. */
export interface Proof {
  label: string;
  text: string;
  /** How many pages it stands for. */
  pages?: number;
}

export type ProviderTrouble = Pick<Attempt, "provider" | "result">;

/** In the order of the chain, so that the first is the main provider. */
export interface Troubled {
  providers: string[];
  troubles: ProviderTrouble[];
}

/** What the wording of each alert needs. */
export interface Facts {
  model_unavailable: { runId: string; read: number; sent: number; byBudget: boolean } & Troubled;
  answers_unusable: { runId: string; failed: number; sent: number };
  fetch_failing: { pages: number; totalPages: number; sources: number; totalSources: number };
  run_incomplete: { runId: string; lost: number; total: number; started: boolean; replayable: boolean };
  nothing_read: { total: number; planned: boolean };
  run_missing: { dueAt: Date; lastRunAt?: Date };
  provider_down: Troubled;
  source_stuck: { pages: number; runs: number; since: Date };
  nothing_found: { sources: number; barrenDays?: number };
  budget: { spentUsd: number; monthlyUsd: number; stoppedPages: number };
  config_invalid: Record<never, never>;
  infrastructure_down: { parts: ("bus" | "database")[]; since: Date };
}

/** An alert that holds, before it is put into words. */
export type Finding<Kind extends AlertKind = AlertKind> = {
  [K in Kind]: {
    kind: K;
    level: Alert["level"];
    facts: Facts[K];
    proofs: Proof[];
    /** Pages that `proofs` leaves out. */
    morePages?: number;
    /** The sources or providers concerned. Each needs its own evidence of recovery. */
    subjects?: string[];
    /** It follows from another alert, so it joins a message but does not cause one. */
    secondary?: boolean;
  };
}[Kind];

/** What a run, or a look at the system, showed. */
export interface Observation {
  findings: Finding[];
  /** Whether it is evidence that an incident is over, for one of its subjects if it has any. */
  clears(kind: AlertKind, subject?: string): boolean;
  /** When the evidence dates from. */
  time: Date;
  runId?: string;
}
