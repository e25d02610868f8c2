import { DAY_MS, grouped } from "@vigie/runtime";
import { anyOf, insertRows } from "@vigie/store";
import { LRUCache } from "lru-cache";
import type { Failure } from "../calls/reply.ts";
import type { LlmDeps, Prompt } from "../types.ts";

/** What a run has learnt of one provider. The next run starts afresh. */
export interface RunMemory {
  /** When this replica first turned to the provider in this run, as `Date.now()`. */
  since: number;
  /** The error that stopped it, as far as this replica has heard. */
  knownStop(prompt: Prompt): Failure | undefined;
  /** The same, after asking the store what other replicas met. */
  sharedStop(prompt: Prompt): Promise<Failure | undefined>;
  /** Takes effect on this replica at once. Returns true when it is news, for `shareStop`. */
  learn(prompt: Prompt, failure: Failure | undefined, latencyMs: number): boolean;
  shareStop(failure: Failure): Promise<void>;
  /** The median of the latest answers, once there are a few. */
  usualSeconds(): number | undefined;
}

/** A refusal that may come of one page, or of one task's schema, stops only that task, and only once it repeats. */
const REFUSALS_TO_STOP = 5;
const STOPS_KEPT_DAYS = 30;

export function createRunMemories({ db, clock }: LlmDeps): (runId: string, provider: string) => RunMemory {
  const memories = new LRUCache<string, RunMemory>({ max: 1000 });
  const stopsOfRun = grouped(async (runIds: readonly string[]) => {
    const rows = await db
      .selectFrom("llm_stops")
      .selectAll()
      .where("run_id", "=", anyOf([...new Set(runIds)]))
      .execute();
    return runIds.map((runId) => rows.filter((row) => row.run_id === runId));
  });

  function create(runId: string, provider: string): RunMemory {
    let stop: Failure | undefined;
    const refusals = new Map<string, { count: number; failure: Failure }>();
    const latenciesMs: number[] = [];
    const taskOf = (prompt: Prompt) => JSON.stringify(prompt.schema);
    const knownStop = (prompt: Prompt) => {
      const refused = refusals.size > 0 ? refusals.get(taskOf(prompt)) : undefined;
      return stop ?? (refused && refused.count >= REFUSALS_TO_STOP ? refused.failure : undefined);
    };
    return {
      since: Date.now(),
      knownStop,
      async sharedStop(prompt) {
        const row = (await stopsOfRun(runId)).find((found) => found.provider === provider);
        if (row) stop ??= { class: row.class, message: row.message };
        return knownStop(prompt);
      },
      learn(prompt, failure, latencyMs) {
        if (!failure) {
          if (refusals.size > 0) refusals.delete(taskOf(prompt));
          if (latenciesMs.push(latencyMs) > 15) latenciesMs.shift();
        } else if (failure.class === "misconfigured") {
          refusals.set(taskOf(prompt), { count: (refusals.get(taskOf(prompt))?.count ?? 0) + 1, failure });
        }
        if (stop || !failure?.lasting) return false;
        stop = failure;
        return true;
      },
      async shareStop(failure) {
        const now = clock();
        const row = { run_id: runId, provider, class: failure.class, message: failure.message, stopped_at: now };
        await insertRows(db, "llm_stops", [row])
          .onConflict((conflict) => conflict.doNothing())
          .execute();
        await db
          .deleteFrom("llm_stops")
          .where("stopped_at", "<", new Date(+now - STOPS_KEPT_DAYS * DAY_MS))
          .execute();
      },
      usualSeconds() {
        const median = latenciesMs.toSorted((a, b) => a - b)[latenciesMs.length >> 1];
        return median === undefined || latenciesMs.length < 5 ? undefined : median / 1000;
      },
    };
  }

  return (runId, provider) => {
    const key = JSON.stringify([runId, provider]);
    const memory = memories.get(key) ?? create(runId, provider);
    memories.set(key, memory);
    return memory;
  };
}
