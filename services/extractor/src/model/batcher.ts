import { estimateTokens } from "@vigie/contracts";
import type { Errand, Errands } from "./ask-documents.ts";
import { expectedOutputTokens } from "./prompt.ts";
import type { Result } from "./result.ts";

const MAX_DOCUMENTS = 20;
const SHORT_TOKENS = 500;
/** The changed sections of a page hold few records for their length, most of which is context. */
const SHORT_EXCERPT_TOKENS = 1500;
const MAX_INPUT_TOKENS = 6000;
const MAX_OUTPUT_TOKENS = 8000;
/** A wait is counted in ticks, so that a stall of this process, when no document could come, counts for one. */
const TICK_MS = 25;
/** How long a batch that is not full waits for one more document; longer when the one before it was filled. */
const QUIET_TICKS = 8;
const QUIET_TICKS_IN_A_STREAM = 24;

interface Rider<One extends Errand> {
  errand: One;
  occupy(slots: number): void;
  resolve(result: Promise<Result>): void;
}

interface Batch<One extends Errand> {
  riders: Rider<One>[];
  inputTokens: number;
  outputTokens: number;
  quietTicks: number;
  timer: NodeJS.Timeout;
}

export function isShort({ document }: Errand): boolean {
  return (
    document.images.length === 0 &&
    estimateTokens(document.text) <= (document.excerpt ? SHORT_EXCERPT_TOKENS : SHORT_TOKENS)
  );
}

/**
 * Lets short documents of one run, task and gate share a request. A batch takes one of the consumer's slots, and only
 * once it is sent, so an extractor pulls enough to fill its free requests and no more.
 */
export function batcher<One extends Errand>(send: (errands: Errands<One>) => Promise<Result>[]) {
  const open = new Map<string, Batch<One>>();
  let lastFilled: string | undefined;

  function dispatch(key: string) {
    const batch = open.get(key);
    if (!batch) return;
    open.delete(key);
    clearInterval(batch.timer);
    const { riders } = batch;
    for (const rider of riders) rider.occupy(1 / riders.length);
    send(riders.map(({ errand }) => errand) as [One, ...One[]]).forEach((result, index) => {
      riders[index]?.resolve(result);
    });
  }

  function tick(key: string) {
    const batch = open.get(key);
    if (batch && ++batch.quietTicks >= (key === lastFilled ? QUIET_TICKS_IN_A_STREAM : QUIET_TICKS)) dispatch(key);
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
        quietTicks: 0,
        timer: setInterval(tick, TICK_MS, key),
      };
      open.set(key, batch);
      batch.riders.push({ errand, occupy, resolve });
      batch.inputTokens += input;
      batch.outputTokens += output;
      batch.quietTicks = 0;
      occupy(0);
      if (batch.riders.length < MAX_DOCUMENTS) return;
      lastFilled = key;
      dispatch(key);
    });
}
