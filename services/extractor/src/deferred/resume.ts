import type { Abandoned, ServiceDeps } from "@vigie/bus";
import type { VigieEvent } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { isStoreOutage, type PinnedConfig } from "@vigie/store";
import { type Candidate, type Job, jobOf } from "../job.ts";
import { all } from "../model/ask-documents.ts";
import type { Handling } from "./ask-later.ts";
import { dropDeferred, readyPages } from "./tables.ts";

/** What the extractor does with a candidate that is delivered. */
export interface Handlers {
  configOf(hash: string): Promise<PinnedConfig>;
  /** Resolves once the outcome is published, or to none if the page is deferred. */
  handle(job: Job, handling: Handling): Promise<VigieEvent | undefined>;
  abandon(message: Abandoned): Promise<void>;
}

/** Each is for up to 20 pages, or for one with images. */
const REQUESTS_AT_ONCE = 10;

/** Where runs wait for the same page, the latest goes first: it reports the reading, and the others skip the page. */
function inTurns(candidates: readonly Candidate[]): Candidate[][] {
  const turns: Candidate[][] = [];
  const counts = new Map<string, number>();
  for (const candidate of candidates.toSorted((a, b) => b.time.localeCompare(a.time))) {
    const turn = counts.get(candidate.page.id) ?? 0;
    counts.set(candidate.page.id, turn + 1);
    if (!turns[turn]?.push(candidate)) turns.push([candidate]);
  }
  return turns;
}

/**
 * Handles again the pages whose requests have their answers, and returns whether there were any. A page stays
 * deferred until its outcome is published, so after a crash the stored outcome is published again.
 */
export async function resumeReady(
  { db, clock }: ServiceDeps,
  { configOf, handle, abandon }: Handlers,
  stopping: AbortSignal,
): Promise<boolean> {
  const handling = { occupy() {}, stopping, resumed: true };

  /** Whether it now has an outcome. A page that cannot be handled must not hold up the others. */
  async function resume(candidate: Candidate): Promise<boolean> {
    try {
      return !!(await handle(jobOf(candidate, await configOf(candidate.run.configHash), clock()), handling));
    } catch (error) {
      if (stopping.aborted || isStoreOutage(error)) throw error;
      await abandon({ ...candidate, reason: describeError(error) });
      return true;
    }
  }

  let after = "";
  for (;;) {
    const ready = stopping.aborted ? undefined : await readyPages(db, after, REQUESTS_AT_ONCE);
    if (!ready) return after !== "";
    for (const turn of inTurns(ready.candidates)) {
      const concluded = await all(turn.map(resume));
      await dropDeferred(
        db,
        turn.filter((_, index) => concluded[index]),
      );
    }
    after = ready.last;
  }
}
