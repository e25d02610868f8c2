import { estimateTokens } from "@vigie/contracts";
import type { Errand, Errands } from "./ask-documents.ts";
import { expectedOutputTokens } from "./prompt.ts";
import type { Result } from "./result.ts";

const MAX_DOCUMENTS = 20;
const SHORT_TOKENS = 500;
const MAX_INPUT_TOKENS = 6000;
const MAX_OUTPUT_TOKENS = 8000;
/** How long a batch that is not full waits for one more document. */
const QUIET_MS = 200;

interface Rider<One extends Errand> {
  errand: One;
  occupy(slots: number): void;
  resolve(result: Promise<Result>): void;
}

interface Batch<One extends Errand> {
  riders: Rider<One>[];
  inputTokens: number;
  outputTokens: number;
  timer: NodeJS.Timeout;
}

export function isShort({ document }: Errand): boolean {
  return document.images.length === 0 && estimateTokens(document.text) <= SHORT_TOKENS;
}

/**
 * Lets short documents of one run, task and gate share a request. A batch takes one of the consumer's slots, and only
 * once it is sent, so an extractor pulls enough to fill its free requests and no more.
 */
export function batcher<One extends Errand>(send: (errands: Errands<One>) => Promise<Result>[]) {
  const open = new Map<string, Batch<One>>();

  function dispatch(key: string) {
    const batch = open.get(key);
    if (!batch) return;
    open.delete(key);
    clearTimeout(batch.timer);
    const { riders } = batch;
    for (const rider of riders) rider.occupy(1 / riders.length);
    send(riders.map(({ errand }) => errand) as [One, ...One[]]).forEach((result, index) => {
      riders[index]?.resolve(result);
    });
  }

  /** Only documents of the same `company` go together. */
  return (errand: One, occupy: Rider<One>["occupy"], company = ""): Promise<Result> =>
    new Promise((resolve) => {
      const { job, task, document } = errand;
      const key = [job.candidate.runId, task.name, job.promptHash, job.today, job.timezone, company].join("\n");
      const [input, output] = [estimateTokens(document.text), expectedOutputTokens(task, document)];
      const current = open.get(key);
      if (
        current &&
        (current.inputTokens + input > MAX_INPUT_TOKENS || current.outputTokens + output > MAX_OUTPUT_TOKENS)
      ) {
        dispatch(key);
      }
      const batch = open.get(key) ?? {
        riders: [],
        inputTokens: 0,
        outputTokens: 0,
        timer: setTimeout(() => dispatch(key), QUIET_MS),
      };
      open.set(key, batch);
      batch.riders.push({ errand, occupy, resolve });
      batch.inputTokens += input;
      batch.outputTokens += output;
      batch.timer.refresh();
      occupy(0);
      if (batch.riders.length === MAX_DOCUMENTS) dispatch(key);
    });
}
