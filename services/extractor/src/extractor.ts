import type { Delivery } from "@vigie/bus";
import { createEvent, type VigieEvent } from "@vigie/contracts";
import { createLlm } from "@vigie/llm";
import { pause, type Running, redactor, together } from "@vigie/runtime";
import { pinnedConfigs, storeOnce } from "@vigie/store";
import type { ExtractorDeps } from "./deps.ts";
import { type Job, jobOf } from "./job.ts";
import { asker } from "./model/asker.ts";
import { NOTHING_SPENT } from "./model/result.ts";
import { readPage } from "./read-page.ts";
import { saver } from "./save.ts";
import { startLeases } from "./state/leases.ts";
import { memoryOf, outcomeKey } from "./state/memory.ts";
import { startWaiting } from "./waiting.ts";

const LEASE_POLL_MS = 200;
/** A page that waits for a lease leaves room for pages that can be read. */
const WAITING_SLOT = 1 / 20;

export async function startExtractor(deps: ExtractorDeps): Promise<Running> {
  const { db, bus, clock, log } = deps;
  const llm = createLlm(deps);
  const configOf = pinnedConfigs(db);
  const memory = memoryOf(db, log);
  const leases = startLeases(deps);
  const waiting = startWaiting(deps);
  const askFor = asker(llm, waiting);
  const save = saver(deps, leases);

  async function conclude(job: Job, delivery: Delivery): Promise<VigieEvent> {
    const { runId, page } = job.candidate;
    const { state, outcome } = await memory.recall({ runId, pageId: page.id });
    if (!outcome) return save({ job, conclusion: await readPage({ job, state, memory, ask: askFor(job, delivery) }) });
    await leases.end(db, [page.id]);
    return outcome;
  }

  async function concludeUnderLease(job: Job, delivery: Delivery): Promise<VigieEvent> {
    const pageId = job.candidate.page.id;
    if (!(await leases.take(pageId))) {
      delivery.occupy(WAITING_SLOT);
      await waiting.during(job, "another reading of this page", async () => {
        do {
          await pause(LEASE_POLL_MS, delivery.stopping);
          delivery.stopping.throwIfAborted();
        } while (!(await leases.take(pageId)));
      });
      delivery.occupy(1);
    }
    try {
      return await conclude(job, delivery);
    } finally {
      leases.drop(pageId);
    }
  }

  let capacity = llm.capacity((await deps.config()).config);
  const candidates = await bus.consume({
    name: "extractor",
    type: "page.candidate",
    slots: () => capacity,
    async handle(candidate, delivery) {
      const job = jobOf(candidate, await configOf(candidate.run.configHash), clock());
      capacity = llm.capacity(job.config);
      // A dry run saves nothing that another run could use, so nobody should wait for it.
      const outcome = await (candidate.run.dryRun ? conclude : concludeUnderLease)(job, delivery);
      await bus.publish(outcome);
      const { runId, page } = candidate;
      log.info(
        { runId, pageId: page.id, source: page.source, reason: "reason" in outcome && outcome.reason },
        outcome.type,
      );
    },
    async abandon({ runId, page, reason }) {
      if (!page) return;
      const body = { page, reason: `Set aside: ${redactor(deps.env)(reason)}`, notes: [], ...NOTHING_SPENT };
      const event = createEvent("page.failed", { runId, time: clock(), subject: page.id }, body);
      for (const stored of await storeOnce(db, [{ key: outcomeKey(runId, page.id), event }], clock()))
        await bus.publish(stored);
    },
  });

  const running = together(candidates, waiting, leases);
  return { done: running.done, stop: () => running.stop().then(() => llm.close()) };
}
