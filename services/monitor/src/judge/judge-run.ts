import type { AlertKind, Outcome, Verdict } from "@vigie/contracts";
import type { AttemptTally, Evidence, ProblemTally, SourceTally } from "./evidence.ts";
import type { Finding, Proof, Troubled } from "./finding.ts";

export const MAX_PROOFS = 8;
const BARREN_DAYS = 10;

/** The alerts that make a run a failure, by the outcome that each accounts for. */
const FAILURES: Partial<Record<Outcome, AlertKind>> = {
  unread: "model_unavailable",
  failed: "answers_unusable",
  unreachable: "fetch_failing",
  lost: "run_incomplete",
};

export function judgeRun(evidence: Evidence): { verdict: Verdict; findings: Finding[] } {
  const failures = [modelUnavailable, answersUnusable, fetchFailing, runIncomplete].flatMap((rule) => rule(evidence));
  if (failures.length === 0) failures.push(...nothingRead(evidence));
  const kinds = new Set(failures.map((finding) => finding.kind));
  const others = [
    ...(kinds.has("model_unavailable") ? [] : providerDown(evidence)),
    ...sourceStuck(evidence, kinds),
    ...nothingFound(evidence),
    ...budget(evidence),
  ];
  const { total, read, skipped } = evidence.run.pages;
  const flawless = others.length === 0 && read + skipped === total;
  const verdict = failures.length > 0 ? "failed" : flawless ? "healthy" : "degraded";
  return { verdict, findings: [...failures, ...others] };
}

/** An unusable answer is still an answer: the provider is up. */
export const isAnswer = ({ result }: AttemptTally) => result === "answered" || result === "unusable";

const sumOfPages = (groups: readonly { pages: number }[]) => groups.reduce((sum, group) => sum + group.pages, 0);

function attemptProof({ provider, result, message, pages }: AttemptTally): Proof {
  return { label: provider, text: message ?? result, pages };
}

function troubled(troubles: AttemptTally[]): Troubled {
  return { providers: [...new Set(troubles.map(({ provider }) => provider))], troubles };
}

function pageProofs(groups: readonly ProblemTally[], totalPages: number) {
  const shown = groups.slice(0, MAX_PROOFS);
  const proofs = shown.map(({ source, url, reason, pages }): Proof => {
    if (pages > 1) return { label: source, text: reason, pages };
    return { label: url === "" || url.includes(source) ? url || source : `${source} (${url})`, text: reason };
  });
  return { proofs, morePages: totalPages - sumOfPages(shown) };
}

function proofsOf({ problems, run }: Evidence, outcome: Outcome) {
  const groups = problems.filter((problem) => problem.outcome === outcome);
  return pageProofs(groups, run.pages[outcome]);
}

function sourcesWhere({ sources }: Evidence, test: (tally: SourceTally) => boolean): string[] {
  return [...sources].flatMap(([source, tally]) => (test(tally) ? [source] : []));
}

function modelUnavailable(evidence: Evidence): Finding[] {
  const { id, pages, sentToModel: sent } = evidence.run;
  if (pages.unread === 0 || 2 * pages.unread <= sent) return [];
  const troubles = evidence.attempts.filter((attempt) => !isAnswer(attempt));
  const byBudget = troubles.some(({ result }) => result === "budget");
  const facts = { runId: id, read: sent - pages.unread - pages.failed, sent, byBudget, ...troubled(troubles) };
  const proofs = troubles.length > 0 ? { proofs: troubles.map(attemptProof) } : proofsOf(evidence, "unread");
  return [{ kind: "model_unavailable", level: "critical", facts, ...proofs }];
}

function answersUnusable(evidence: Evidence): Finding[] {
  const { id, pages, sentToModel: sent } = evidence.run;
  if (pages.failed < 3 || 2 * pages.failed <= sent) return [];
  const facts = { runId: id, failed: pages.failed, sent };
  return [{ kind: "answers_unusable", level: "critical", facts, ...proofsOf(evidence, "failed") }];
}

function fetchFailing(evidence: Evidence): Finding[] {
  const { unreachable: pages, total: totalPages } = evidence.run.pages;
  const sources = sourcesWhere(evidence, (tally) => tally.unreachable === tally.total).length;
  const totalSources = Math.max(evidence.sources.size, evidence.run.sourcesFetched);
  if (2 * pages <= totalPages && 2 * sources <= totalSources) return [];
  const subjects = sourcesWhere(evidence, (tally) => tally.unreachable > 0);
  const facts = { pages, totalPages, sources, totalSources };
  return [{ kind: "fetch_failing", level: "critical", facts, subjects, ...proofsOf(evidence, "unreachable") }];
}

function runIncomplete(evidence: Evidence): Finding[] {
  const { id, pages, startedAt, pagesExpected } = evidence.run;
  if (pages.lost === 0) return [];
  const started = startedAt !== undefined;
  const facts = { runId: id, lost: pages.lost, total: pages.total, started, replayable: pagesExpected >= pages.total };
  const subjects = sourcesWhere(evidence, (tally) => tally.lost > 0);
  return [{ kind: "run_incomplete", level: "critical", facts, subjects, ...proofsOf(evidence, "lost") }];
}

function nothingRead({ run, problems, sources }: Evidence): Finding[] {
  const { total, read, skipped } = run.pages;
  const hadNothingToRedo = run.scope === "replay" && total === 0 && run.problem === undefined;
  if (read + skipped > 0 || hadNothingToRedo) return [];
  const proofs = run.problem ? { proofs: [{ label: run.id, text: run.problem }] } : pageProofs(problems, total);
  const facts = { total, planned: run.problem === undefined };
  return [{ kind: "nothing_read", level: "critical", facts, subjects: [...sources.keys()], ...proofs }];
}

/** Waiting for Vigie's own rate limit, with no call made, says nothing against a provider. */
function isFault({ result, calls }: AttemptTally): boolean {
  return ["transient", "quota", "auth", "misconfigured"].includes(result) || (result === "rate_limit" && calls > 0);
}

function providerDown({ attempts }: Evidence): Finding[] {
  const carriers = new Set(attempts.filter(({ result }) => result === "answered").map(({ provider }) => provider));
  const answering = new Set(attempts.filter(isAnswer).map(({ provider }) => provider));
  const troubles = attempts.filter(
    (attempt) =>
      (attempt.result === "quota" || (isFault(attempt) && !answering.has(attempt.provider))) &&
      [...carriers].some((carrier) => carrier !== attempt.provider),
  );
  if (troubles.length === 0) return [];
  const facts = troubled(troubles);
  const proofs = troubles.map(attemptProof);
  return [{ kind: "provider_down", level: "warning", facts, subjects: facts.providers, proofs }];
}

function sourceStuck(evidence: Evidence, failures: ReadonlySet<AlertKind | undefined>): Finding[] {
  const stuck = evidence.stuck.filter((group) => group.inThisRun);
  if (stuck.length === 0) return [];
  const { runs, since } = stuck.reduce((worst, group) => (group.runs > worst.runs ? group : worst));
  const pages = sumOfPages(stuck);
  return [
    {
      kind: "source_stuck",
      level: "warning",
      facts: { pages, runs, since },
      subjects: [...new Set(stuck.map(({ source }) => source))],
      secondary: failures.has("nothing_read") || stuck.every(({ outcome }) => failures.has(FAILURES[outcome])),
      ...pageProofs(stuck, pages),
    },
  ];
}

function nothingFound({ harvest }: Evidence): Finding[] {
  if (!harvest || (harvest.hasCurrentRecord && harvest.barrenDays < BARREN_DAYS)) return [];
  const facts = { sources: harvest.sources, ...(harvest.hasCurrentRecord && { barrenDays: harvest.barrenDays }) };
  return [{ kind: "nothing_found", level: "warning", facts, proofs: [] }];
}

/** Each call is reserved beforehand, so a small budget can stop pages before 90% of it is spent. */
function budget({ budget, attempts }: Evidence): Finding[] {
  if (!budget) return [];
  const stoppedPages = Math.max(0, ...attempts.filter(({ result }) => result === "budget").map(({ pages }) => pages));
  const share = budget.spentUsd > 0 ? budget.spentUsd / budget.monthlyUsd : 0;
  if (share < 0.75 && stoppedPages === 0) return [];
  const level = share >= 0.9 || stoppedPages > 0 ? "critical" : "warning";
  return [{ kind: "budget", level, facts: { ...budget, stoppedPages }, proofs: [] }];
}
