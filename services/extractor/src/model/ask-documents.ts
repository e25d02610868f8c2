import { estimateTokens } from "@vigie/contracts";
import type { Answer, Llm, Question } from "@vigie/llm";
import type { Task } from "@vigie/records";
import type { Job } from "../job.ts";
import { type Checked, checkAnswer } from "./check-answer.ts";
import { halve, LONG_TOKENS } from "./parts.ts";
import { buildPrompt, type Document } from "./prompt.ts";
import { combine, type Finding, type Result, type Spent } from "./result.ts";

/** A document, and the page that it is read for. */
export interface Errand {
  job: Job;
  task: Task;
  document: Document;
  onWait(reason: string): void;
  signal: AbortSignal;
}

export type Errands<One extends Errand = Errand> = readonly [One, ...One[]];

const weightOf = ({ document }: Errand) => 1 + estimateTokens(document.text);

/** The part of a request's cost that each of its documents bears. */
export function sharesOf(errands: Errands): number[] {
  const total = errands.reduce((sum, errand) => sum + weightOf(errand), 0);
  return errands.map((errand) => weightOf(errand) / total);
}

/** An answer is of use if it is for one of its documents. */
export function acceptAnswer(answer: unknown, task: Task, count: number): { value: Checked[] } | { problem: string } {
  const checked = checkAnswer(answer, task, count);
  const [first] = checked;
  return first && "problem" in first && checked.every((entry) => "problem" in entry) ? first : { value: checked };
}

export function questionOf(errands: Errands, secondChance: boolean): Question<Checked[]> {
  const [{ job, task, document, signal }] = errands;
  const alone = errands.length === 1;
  const context = { task, gate: job.source.gate, today: job.today, timezone: job.timezone };
  return {
    runId: job.candidate.runId,
    dryRun: job.candidate.run.dryRun,
    settings: job.config,
    limits: job.task.config.limits,
    work: !alone ? "batch" : estimateTokens(document.text) > LONG_TOKENS ? "long" : "page",
    prompt: buildPrompt(
      context,
      errands.map((errand) => errand.document),
    ),
    shares: errands.map((errand) => {
      const { source, id } = errand.job.candidate.page;
      return { source, pageId: id, weight: weightOf(errand) };
    }),
    accept: (answer) => acceptAnswer(answer, task, errands.length),
    secondChance: secondChance && alone,
    onWait: errands[0].onWait,
    signal,
  };
}

const mustSplit = ({ kind }: Answer<unknown>, company: number) =>
  company > 1 && (kind === "too_large" || kind === "failed");

/** What an answer means for one of the `company` documents of its request: a finding, or what to ask next. */
export function sequelOf(
  answer: Answer<Checked | undefined>,
  { task, document }: Errand,
  company: number,
): Finding | { again: "in halves" | "alone" } | { pieces: Document[] } {
  if (mustSplit(answer, company)) return { again: "in halves" };
  if (answer.kind === "unanswered") return { kind: "unread", reason: answer.reason };
  if (answer.kind === "answered")
    return answer.value && "records" in answer.value ? { kind: "read", ...answer.value } : { again: "alone" };
  // A single record about a whole document cannot be put together from records about its halves.
  const pieces = answer.kind === "too_large" && task.config.records === "many" ? halve(document) : [];
  return pieces.length > 0 ? { pieces } : { kind: "failed", reason: answer.reason };
}

/** Waits for every branch, so that nothing paid for is still in flight when one of them throws. */
export async function all<Value>(branches: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(branches);
  return Promise.all(branches);
}

/**
 * Asks about documents of one task and gate in one request, and returns a promise for each, so that those answered
 * can be saved while another is asked for again. One bad document costs only itself: a request that fails is split,
 * and a document that the answer forgot or garbled is asked for by itself.
 */
export function askDocuments(llm: Pick<Llm, "ask">, errands: Errands, isFirstTry = true): Promise<Result>[] {
  const shares = sharesOf(errands);
  const again = (some: readonly Errand[]) => askDocuments(llm, some as Errands, false);

  const followed = llm.ask(questionOf(errands, isFirstTry)).then((answer) => {
    const isSplit = mustSplit(answer, errands.length);
    const middle = Math.ceil(errands.length / 2);
    return { answer, halves: isSplit ? [...again(errands.slice(0, middle)), ...again(errands.slice(middle))] : [] };
  });

  return errands.map(async (errand, index): Promise<Result> => {
    const { answer, halves } = await followed;
    const share: Spent = { attempts: answer.attempts, costUsd: answer.costUsd * (shares[index] ?? 0) };
    const half = halves[index];
    if (half) return combine([await half], share);
    const own = answer.kind === "answered" ? { ...answer, value: answer.value[index] } : answer;
    const sequel = sequelOf(own, errand, errands.length);
    if ("kind" in sequel) return { ...share, ...sequel };
    if ("again" in sequel) return combine(await all(again([errand])), share);
    return combine(await all(sequel.pieces.flatMap((document) => askDocuments(llm, [{ ...errand, document }]))), share);
  });
}
