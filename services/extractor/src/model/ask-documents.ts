import { estimateTokens } from "@vigie/contracts";
import type { Llm, Question } from "@vigie/llm";
import type { Task } from "@vigie/records";
import type { Job } from "../job.ts";
import { type Checked, checkAnswer } from "./check-answer.ts";
import { halve, LONG_TOKENS } from "./parts.ts";
import { buildPrompt, type Document } from "./prompt.ts";
import { combine, type Result, type Spent } from "./result.ts";

/** A document, and the page that it is read for. */
export interface Errand {
  job: Job;
  task: Task;
  document: Document;
  onWait(reason: string): void;
  signal: AbortSignal;
}

export type Errands = readonly [Errand, ...Errand[]];

const weightOf = ({ document }: Errand) => 1 + estimateTokens(document.text);

function questionOf(errands: Errands, secondChance: boolean): Question<Checked[]> {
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
    accept(answer) {
      const checked = checkAnswer(answer, task, errands.length);
      const [first] = checked;
      return first && "problem" in first && checked.every((entry) => "problem" in entry) ? first : { value: checked };
    },
    secondChance: secondChance && alone,
    onWait: errands[0].onWait,
    signal,
  };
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
  const totalWeight = errands.reduce((sum, errand) => sum + weightOf(errand), 0);
  const again = (some: readonly Errand[]) => askDocuments(llm, some as Errands, false);

  const followed = llm.ask(questionOf(errands, isFirstTry)).then((answer) => {
    const isSplit = errands.length > 1 && (answer.kind === "too_large" || answer.kind === "failed");
    const middle = Math.ceil(errands.length / 2);
    return { answer, halves: isSplit ? [...again(errands.slice(0, middle)), ...again(errands.slice(middle))] : [] };
  });

  return errands.map(async (errand, index): Promise<Result> => {
    const { answer, halves } = await followed;
    const share: Spent = { attempts: answer.attempts, costUsd: (answer.costUsd * weightOf(errand)) / totalWeight };
    const half = halves[index];
    if (half) return combine([await half], share);
    if (answer.kind === "unanswered") return { ...share, kind: "unread", reason: answer.reason };
    if (answer.kind === "answered") {
      const checked = answer.value[index];
      if (checked && "records" in checked) return { ...share, kind: "read", ...checked };
      return combine(await all(again([errand])), share);
    }
    // A single record about a whole document cannot be put together from records about its halves.
    const pieces = answer.kind === "too_large" && errand.task.config.records === "many" ? halve(errand.document) : [];
    if (pieces.length === 0) return { ...share, kind: "failed", reason: answer.reason };
    return combine(await all(pieces.flatMap((document) => askDocuments(llm, [{ ...errand, document }]))), share);
  });
}
