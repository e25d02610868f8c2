import type { EventOf, Outcome, OutcomeEvent } from "@vigie/contracts";

type PageEvent = EventOf<"page.candidate"> | OutcomeEvent;

function pageColumns({ runId, page, notes, time }: PageEvent) {
  return { run_id: runId, page_id: page.id, source: page.source, url: page.url, notes, time: new Date(time) };
}

export function candidateRow(event: EventOf<"page.candidate">) {
  return { ...pageColumns(event), snapshot_hash: event.snapshotHash };
}

export function outcomeRow(event: OutcomeEvent) {
  const read = event.type === "page.read" ? event : undefined;
  const applied = event.type === "page.skipped" ? event : read;
  const asked = "attempts" in event ? event : undefined;
  return {
    ...pageColumns(event),
    outcome: event.type.slice("page.".length) as Exclude<Outcome, "lost">,
    reason: event.reason,
    by: read?.by ?? null,
    cause: read?.cause ?? null,
    changes: read?.changes ?? null,
    attempts: asked?.attempts ?? [],
    found: applied?.records?.found ?? null,
    created: applied?.records?.created ?? 0,
    updated: applied?.records?.updated ?? 0,
    cost_usd: asked?.costUsd ?? 0,
    saved_usd: event.type === "page.skipped" ? event.savedUsd : 0,
    preview_hash: applied?.previewHash ?? null,
    notices: applied?.notices?.length ? applied.notices : null,
  };
}
export type OutcomeRow = ReturnType<typeof outcomeRow>;

export function sourceRow({ runId, source, pages, notes }: EventOf<"source.fetched">) {
  return { run_id: runId, source, pages, notes };
}
