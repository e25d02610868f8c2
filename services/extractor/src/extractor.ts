import type { Abandoned, ServiceDeps } from "@vigie/bus";
import { createEvent, type VigieEvent } from "@vigie/contracts";
import { createLlm } from "@vigie/llm";
import { pause, type Running, redactor, together } from "@vigie/runtime";
import { pinnedConfigs, storeOnce } from "@vigie/store";
import { Deferred, type Handling, laterAsker } from "./deferred/ask-later.ts";
import { startPoller } from "./deferred/poller.ts";
import { type Job, jobOf } from "./job.ts";
import { asker } from "./model/asker.ts";
import { NOTHING_SPENT } from "./model/result.ts";
import { readPage } from "./read-page.ts";
import { saver } from "./save.ts";
import { startLeases } from "./state/leases.ts";
import { memoryOf } from "./state/memory.ts";
import { outcomeKey } from "./state/pages.ts";
import { startWaiting } from "./waiting.ts";

const LEASE_POLL_MS = 200;
/**
 * A page that waits for a lease, needs no model or is saved already leaves room for pages that can be read. One whose
 * answer is not saved yet does not, so that a kill repeats no more calls than a replica makes at once.
 */
const WAITING_SLOT = 1 / 20;

/** A `resident` extractor gets ready for its first page. The other kind serves one command, which may need no model. */
export async function startExtractor(deps: ServiceDeps & { resident?: boolean }): Promise<Running> {
  const { db, bus, clock, log } = deps;
  const llm = createLlm(deps);
  const configOf = pinnedConfigs(db);
  const memory = memoryOf(db, log);
  const leases = startLeases(deps);
  const waiting = startWaiting(deps);
  const askFor = asker(llm, waiting);
  const askLaterFor = laterAsker(deps);
  const save = saver(deps, leases);

  /** Resolves to no outcome for a page that now waits for a Batch API. */
  async function conclude(job: Job, delivery: Handling): Promise<VigieEvent | undefined> {
    const { runId, page, run } = job.candidate;
    const { state, outcome } = await memory.recall({ runId, pageId: page.id });
    if (outcome) {
      await leases.end(db, [page.id]);
      return outcome;
    }
    // Somebody is waiting for a dry run's preview.
    const later = job.task.config.batchApi && !run.dryRun ? askLaterFor(job, delivery) : undefined;
    try {
      const conclusion = await readPage({ job, state, memory, ask: later?.ask ?? askFor(job, delivery) });
      if (conclusion.kind === "skipped") delivery.occupy(WAITING_SLOT);
      return await save({ job, conclusion, used: later?.used() });
    } catch (error) {
      if (!(error instanceof Deferred)) throw error;
      await poller.defer(job, error.waitsOn);
      return undefined;
    }
  }

  async function concludeUnderLease(job: Job, delivery: Handling): Promise<VigieEvent | undefined> {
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

  async function handle(job: Job, delivery: Handling): Promise<VigieEvent | undefined> {
    const { runId, page, run } = job.candidate;
    // A dry run saves nothing that another run could use, so nobody should wait for it.
    const outcome = await (run.dryRun ? conclude : concludeUnderLease)(job, delivery);
    if (!outcome) return undefined;
    delivery.occupy(WAITING_SLOT);
    await bus.publish(outcome);
    log.info(
      { runId, pageId: page.id, source: page.source, reason: "reason" in outcome && outcome.reason },
      outcome.type,
    );
    return outcome;
  }

  async function abandon({ runId, page, reason }: Abandoned): Promise<void> {
    if (!page) return;
    const body = { page, reason: `Set aside: ${redactor(deps.env)(reason)}`, notes: [], ...NOTHING_SPENT };
    const event = createEvent("page.failed", { runId, time: clock(), subject: page.id }, body);
    for (const stored of await storeOnce(db, [{ key: outcomeKey(runId, page.id), event }], clock()))
      await bus.publish(stored);
  }

  const { config } = await deps.config();
  if (deps.resident) await llm.prepare(config);
  let capacity = llm.capacity(config);
  const poller = startPoller(deps, { leases, waiting, configOf, handle, abandon });
  const candidates = await bus.consume({
    name: "extractor",
    type: "page.candidate",
    slots: () => capacity,
    async handle(candidate, delivery) {
      const job = jobOf(candidate, await configOf(candidate.run.configHash), clock());
      capacity = llm.capacity(job.config);
      await handle(job, delivery);
    },
    abandon,
  });

  const running = together(candidates, poller, waiting, leases);
  return { done: running.done, stop: () => running.stop().then(() => llm.close()) };
}
