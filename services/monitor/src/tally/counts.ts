import type { VigieEvent } from "@vigie/contracts";
import type { Row } from "@vigie/store";
import type { OutcomeRow } from "./rows-of-events.ts";

export type RunRow = Row<"runs">;

/** Applies what an event says of the run itself. Applying it twice, or in any order, gives the same row. */
export function noteEvent(run: RunRow, event: VigieEvent): void {
  const time = new Date(event.time);
  if (time < run.opened_at) run.opened_at = time;
  if (time > run.last_event_at) run.last_event_at = time;
  if (run.started_at) return;
  if (event.type === "run.requested") {
    const { replay, sources, urls, trigger, dryRun } = event.request;
    const scope = replay ? "replay" : sources.length + urls.length > 0 ? "partial" : "full";
    Object.assign(run, { scope, trigger, dry_run: dryRun, replay_of: replay?.runId ?? null } satisfies Partial<RunRow>);
  } else if (event.type === "run.started") {
    Object.assign(run, {
      scope: event.scope,
      trigger: event.trigger,
      dry_run: event.run.dryRun,
      replay_of: event.replayOf ?? null,
      started_at: time,
      idle_seconds: event.idleSeconds,
      sources_hash: event.sourcesHash,
      sources_expected: event.sourceCount,
      problem: event.problem ?? null,
      unjudged: true,
    } satisfies Partial<RunRow>);
  } else if ("run" in event) {
    run.dry_run = event.run.dryRun;
  }
}

export function countOutcome(run: RunRow, page: OutcomeRow): void {
  run[page.outcome] += 1;
  // A late outcome takes the place of a lost page. The next judgement counts those again.
  run.lost = Math.max(0, run.lost - 1);
  if (page.by === "model") run.read_by_model += 1;
  if (page.cause === "changed") run.changed += 1;
  run.created += page.created;
  run.updated += page.updated;
  run.cost_usd += page.cost_usd;
  run.saved_usd += page.saved_usd;
  run.unjudged = true;
}

export function countSource(run: RunRow, pages: number): void {
  run.sources_fetched += 1;
  run.pages_expected += pages;
  run.unjudged = true;
}

const settledPages = (run: RunRow) => run.read + run.skipped + run.failed + run.unread + run.unreachable;

const FAR_PAGES = 100;

export function isFarFromEnd(run: RunRow): boolean {
  return Math.max(run.sources_expected ?? 0, run.pages_expected) - settledPages(run) > FAR_PAGES;
}

/** Whether the counts say that everything is in. Closing checks it again, source by source. */
export function looksComplete(run: RunRow): boolean {
  return (
    run.sources_expected !== null &&
    run.sources_fetched >= run.sources_expected &&
    settledPages(run) >= run.pages_expected
  );
}
