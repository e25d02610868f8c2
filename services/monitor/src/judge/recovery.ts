import type { AlertKind } from "@vigie/contracts";
import type { Evidence, SourceTally } from "./evidence.ts";
import type { Observation } from "./finding.ts";
import { isAnswer } from "./judge-run.ts";

/**
 * What a run proves to be over, among the alerts that did not hold in it. An alert's absence is not enough: a run that
 * sent nothing to a model does not show that the model is back. A partial run or a replay speaks only for its sources.
 */
export function recoveriesOf(evidence: Evidence): Observation["clears"] {
  const { run, sources, attempts, providers } = evidence;
  const { total, read, skipped, failed, unread, unreachable, lost } = run.pages;
  const isFull = run.scope === "full" && run.startedAt !== undefined && run.problem === undefined;
  const readByModel = run.sentToModel - failed - unread;
  const stuckSources = new Set(evidence.stuck.map(({ source }) => source));
  const sourceShows = (source: string | undefined, test: (tally: SourceTally) => boolean) => {
    const tally = sources.get(source ?? "");
    return tally !== undefined && test(tally);
  };

  const rules: Partial<Record<AlertKind, (subject?: string) => boolean>> = {
    model_unavailable: () => readByModel > 0 || attempts.some(isAnswer),
    answers_unusable: () => readByModel > 0 && 2 * failed <= run.sentToModel,
    fetch_failing: (source) =>
      isFull
        ? 2 * (unreachable + lost) <= total && total > 0
        : run.scope === "partial" && sourceShows(source, (tally) => tally.unreachable + tally.lost === 0),
    // When every page is unreachable, no extractor had to be alive.
    run_incomplete: (source) => read + skipped + failed + unread > 0 && (isFull || sourceShows(source, () => true)),
    nothing_read: (source) => read + skipped > 0 && (isFull || sourceShows(source, (tally) => tally.good > 0)),
    run_missing: () => isFull,
    provider_down: (provider) => {
      const own = attempts.filter((attempt) => attempt.provider === provider);
      const wasRemoved = providers !== undefined && !providers.includes(provider ?? "");
      return wasRemoved || (own.some(isAnswer) && own.every(({ result }) => result !== "quota"));
    },
    source_stuck: (source = "") =>
      !stuckSources.has(source) && (sourceShows(source, (tally) => tally.good > 0) || (isFull && !sources.has(source))),
    nothing_found: () => isFull && (evidence.harvest !== undefined || (total > 0 && read + skipped === total)),
    budget: () => true,
  };
  return (kind, subject) => rules[kind]?.(subject) ?? false;
}
