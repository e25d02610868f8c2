import { clip } from "@vigie/contracts";
import { grouped, redactor } from "@vigie/runtime";
import type { LlmCall } from "@vigie/store";
import { createTransport } from "./calls/transport.ts";
import { createLane, type Lane } from "./chain/lane.ts";
import { createRunMemories } from "./chain/run-memory.ts";
import { sharedRate } from "./chain/shared-rate.ts";
import { type Chain, unvisited, type Visit } from "./chain/visit.ts";
import { createWaiter } from "./chain/waiter.ts";
import { walkChain } from "./chain/walk.ts";
import { sizeOf, whyPassedOver } from "./providers/fit.ts";
import { keyOf, NO_PROVIDER, type Provider, providersOf, timeoutsOf } from "./providers/provider.ts";
import { createBudget } from "./spend/budget.ts";
import { recordCalls } from "./spend/ledger.ts";
import type { Llm, LlmDeps, Timings } from "./types.ts";

const TIMINGS: Timings = { backoffMs: 500, trialAfterMs: 30_000, giveUpAfterMs: 120_000, noticeAfterMs: 3000 };
export const MAX_MESSAGE_LENGTH = 400;

/** One for each replica. Breakers and slots are its own; stops, the rate and the budget are shared through the store. */
export function createLlm(deps: LlmDeps, timings: Partial<Timings> = {}): Llm {
  const { db, env } = deps;
  const redact = redactor(env);
  /** The variable of a key may have any name, which the redactor cannot guess. */
  const keys = new Set<string>();
  const chain: Chain = {
    ...deps,
    timings: { ...TIMINGS, ...timings },
    transport: createTransport(env),
    budget: createBudget(deps),
    record: grouped(async (calls: readonly LlmCall[]) => {
      await recordCalls(db, calls);
      return calls;
    }),
    clean: (message) =>
      clip(
        [...keys].reduce((text, key) => text.replaceAll(key, "[secret]"), redact(message)),
        MAX_MESSAGE_LENGTH,
      ),
  };
  const memoryOf = createRunMemories(deps);
  const lanes = new Map<string, Lane>();

  /** A provider whose settings were edited starts with a clean slate. */
  function laneOf(provider: Provider): Lane {
    const id = JSON.stringify(provider);
    let lane = lanes.get(id);
    if (!lane) {
      const { name, requestsPerMinute } = provider;
      lane = createLane(
        provider,
        chain.timings,
        requestsPerMinute ? sharedRate(db, name, requestsPerMinute) : undefined,
      );
      lanes.set(id, lane);
      const key = keyOf(provider, env);
      // A shorter one is a placeholder for a local server, and would blank out ordinary words.
      if (key && key.length >= 8) keys.add(key);
    }
    return lane;
  }

  return {
    async ask(question) {
      const providers = providersOf(question.settings, env);
      if (providers.length === 0) return { kind: "unanswered", reason: NO_PROVIDER, attempts: [], costUsd: 0 };
      const size = sizeOf(question.prompt);
      const visits = providers.map((provider): Visit => {
        const memory = memoryOf(question.runId, provider.name);
        const unfit = whyPassedOver(provider, size, question.limits, memory.usualSeconds());
        return {
          ...unvisited(provider, env, unfit, memory.knownStop(question.prompt)),
          lane: laneOf(provider),
          memory,
        };
      });
      return walkChain({ chain, question, size, waiter: createWaiter(question, chain.timings) }, visits);
    },
    async prepare(settings) {
      const [main] = providersOf(settings, env);
      if (main) await chain.transport.senderFor(main, timeoutsOf(main, "page"));
    },
    capacity: (settings) => Math.max(1, ...providersOf(settings, env).map((provider) => provider.concurrency)),
    close: () => chain.transport.close(),
  };
}
