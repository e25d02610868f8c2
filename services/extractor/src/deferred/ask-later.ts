import type { Delivery, ServiceDeps } from "@vigie/bus";
import { sha256 } from "@vigie/contracts";
import { queueRequests } from "@vigie/llm";
import { grouped } from "@vigie/runtime";
import type { Job } from "../job.ts";
import { all, type Errand, type Errands, questionOf, sequelOf, sharesOf } from "../model/ask-documents.ts";
import { batcher, isShort } from "../model/batcher.ts";
import { combine, type Result, type Spent } from "../model/result.ts";
import type { PageContext } from "../page-context.ts";
import { loadItems, savePlaces } from "./tables.ts";

/** Thrown through the reading of a page, which is repeated from the start once that request has its answer. */
export class Deferred extends Error {
  constructor(readonly waitsOn: string) {
    super("waiting for a Batch API");
  }
}

/** Stored with a request, to judge its answer by. */
export interface AnswerContext {
  configHash: string;
  /** Absent for judgements of relevance. */
  task?: string;
  count: number;
}

interface KeyedErrand extends Errand {
  key: string;
  isFirstTry: boolean;
}

export interface Handling extends Pick<Delivery, "occupy" | "stopping"> {
  /** The page was deferred before, so an answer that another run has reported since is its answer too. */
  resumed?: boolean;
}

/** It holds neither the date nor the run, so that a later run finds the request. */
function keyOf({ job, task, document: { text, images } }: Errand): string {
  return sha256(
    [job.candidate.page.id, task.name, job.promptHash, text, ...images.map(({ bytes }) => sha256(bytes))].join(),
  );
}

/**
 * Returns, for a page in hand, an `ask` that answers from the store. What the store lacks is queued for a Batch API,
 * and then `ask` throws `Deferred`. `used` lists the documents whose answers it gave.
 */
export function laterAsker({ db, env, clock }: ServiceDeps) {
  const itemOf = grouped((keys: readonly string[]) => loadItems(db, keys));

  const queue = grouped((requests: readonly Errands<KeyedErrand>[]) =>
    db.transaction().execute(async (trx) => {
      const asked = requests.map((errands) => {
        const [{ job, task, isFirstTry }] = errands;
        const { configHash } = job.candidate.run;
        const context: AnswerContext = {
          configHash,
          task: task === job.task ? task.name : undefined,
          count: errands.length,
        };
        return { question: questionOf(errands, isFirstTry), context };
      });
      const ids = await queueRequests(trx, asked, env, clock());
      const places = requests.flatMap((errands, index) => {
        const shares = sharesOf(errands);
        const request = { request_id: ids[index] as string, company: errands.length, reported: false };
        return errands.map(({ key, job }, position) => {
          return { ...request, key, page_id: job.candidate.page.id, position, share: shares[position] ?? 0 };
        });
      });
      await savePlaces(trx, places);
      return ids;
    }),
  );

  function send(errands: Errands<KeyedErrand>): Promise<never>[] {
    const deferred = queue(errands).then((id) => Promise.reject(new Deferred(id)));
    return errands.map(() => deferred);
  }
  const inCompany = batcher(send);

  return (job: Job, { occupy, stopping, resumed }: Handling) => {
    const results = new Map<string, Promise<Result>>();

    /** `company` names the documents that this one may share a request with; without it, it goes alone. */
    function resultOf(errand: KeyedErrand, company?: string): Promise<Result> {
      // A long page can hold the same part twice.
      const known = results.get(errand.key);
      if (known) return known.then((result) => ({ ...result, costUsd: 0 }));
      const result = follow(errand, company);
      results.set(errand.key, result);
      return result;
    }

    async function follow(errand: KeyedErrand, company?: string): Promise<Result> {
      const item = await itemOf(errand.key);
      if (!item || (item.reported && !resumed)) {
        return company === undefined ? (send([errand])[0] as Promise<never>) : inCompany(errand, occupy, company);
      }
      const { answer, request_id: requestId } = item;
      if (!answer) throw new Deferred(requestId);
      const share: Spent = { attempts: answer.attempts, costUsd: item.reported ? 0 : answer.costUsd * item.share };
      const sequel = sequelOf(answer, errand, item.company);
      if ("kind" in sequel) return { ...share, ...sequel };
      const next = (step: number) => ({
        ...errand,
        key: sha256([errand.key, requestId, step].join()),
        isFirstTry: false,
      });
      const half = `${requestId} ${item.position < item.company / 2}`;
      const followed =
        "pieces" in sequel
          ? sequel.pieces.map((document, step) => resultOf({ ...next(step), document, isFirstTry: true }))
          : [resultOf(next(0), sequel.again === "in halves" ? half : undefined)];
      return combine(await all(followed), share);
    }

    const ask: PageContext["ask"] = (task, documents) =>
      all(
        documents.map((document) => {
          const errand = { job, task, document, onWait() {}, signal: stopping };
          return resultOf({ ...errand, key: keyOf(errand), isFirstTry: true }, isShort(errand) ? "" : undefined);
        }),
      );
    return { ask, used: () => [...results.keys()] };
  };
}
