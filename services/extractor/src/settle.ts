import { clip, counted, createEvent, type EventBody, type OutcomeEvent, type ReadCause } from "@vigie/contracts";
import type { Applied, Reading } from "@vigie/records";
import { type Content, jsonContent } from "@vigie/store";
import type { Conclusion, Holdings } from "./conclusion.ts";
import { isSuperseded, maySettle, type PageState } from "./decide-reading.ts";
import type { Job } from "./job.ts";
import { wantedEvents } from "./model/relevance.ts";
import type { PageWrites } from "./state/pages.ts";

// What a conclusion means for the store and for the run. Nothing here does I/O.

export interface Settlement extends PageWrites {
  outcome: OutcomeEvent;
  preview?: Content;
}

const CAUSES: Record<ReadCause, string> = {
  new: "first reading",
  changed: "the page changed",
  instructions: "the instructions, schema or gate changed",
  expired: "scheduled re-read",
  forced: "asked to read again",
};

const MAX_NOTES = 30;
const MAX_NOTICES = 200;

export function readingOf(job: Job, state: PageState | undefined, conclusion: Conclusion): Reading | undefined {
  if (!("holdings" in conclusion) || !conclusion.holdings) return undefined;
  const { snapshot, records } = conclusion.holdings;
  const { fromCalendar, unreadable } = snapshot;
  const { runId, page, fetchedAt } = job.candidate;
  return {
    runId,
    page,
    source: job.source,
    task: job.task,
    timezone: job.timezone,
    fetchedAt: new Date(fetchedAt),
    text: snapshot.text,
    imageHashes: snapshot.images.map(({ hash }) => hash),
    found: snapshot.events
      ? { by: "parser", events: wantedEvents(snapshot.events, records), fromCalendar, unreadable }
      : { by: "model", records },
    sameInstructions: state?.prompt_hash === job.promptHash,
    // An answer that is applied again was accepted once, and asking again would not be an option.
    acceptBlind: conclusion.kind === "skipped" || (!!state?.blind_run_id && state.blind_run_id !== runId),
  };
}

function writesOf(
  job: Job,
  state: PageState | undefined,
  holdings: Holdings,
  whole: { settled: boolean; costUsd: number },
  now: Date,
) {
  const { page, snapshotHash, fetchedAt } = job.candidate;
  const { freshness } = holdings;
  const columns = {
    page_id: page.id,
    source: page.source,
    fingerprint: job.fingerprint,
    snapshot_hash: snapshotHash,
    prompt_hash: job.promptHash,
    read_on: freshness?.read_on ?? job.today,
    settled: freshness?.settled ?? whole.settled,
    cost_usd: freshness?.cost_usd ?? whole.costUsd,
  };
  const fetched = new Date(fetchedAt);
  return {
    reading: { ...columns, records: holdings.records, saved_at: now },
    state: {
      ...columns,
      settings_hash: job.settingsHash,
      fetched_at: fetched,
      seen_at: state && state.seen_at > fetched ? state.seen_at : fetched,
      blind_run_id: null,
      counters: holdings.counters ?? state?.counters ?? {},
    },
  };
}

export function settle(
  job: Job,
  state: PageState | undefined,
  conclusion: Conclusion,
  applied: Applied | undefined,
  now: Date,
): Settlement {
  const { runId, page, fetchedAt } = job.candidate;
  const at = { runId, time: now, subject: page.id };
  const described = (reason: string, ...notes: string[][]) => {
    const all = [job.candidate.notes, ...notes].flat().map((note) => clip(note, 500));
    const more = all.length > MAX_NOTES ? [`and ${all.length - MAX_NOTES} more notes`] : [];
    return { page, reason: clip(reason, 4000), notes: [...all.slice(0, MAX_NOTES), ...more] };
  };
  const spent =
    "attempts" in conclusion
      ? { attempts: conclusion.attempts, costUsd: conclusion.costUsd }
      : { attempts: [], costUsd: 0 };

  if (applied?.kind === "blind") {
    const outcome = createEvent("page.failed", at, { ...described(applied.reason), ...spent });
    return { outcome, state: state && { ...state, blind_run_id: runId } };
  }
  if (conclusion.kind !== "read" && conclusion.kind !== "skipped") {
    const { kind, reason, keptParts: answers } = conclusion;
    const keptParts = answers && { page_id: page.id, source: page.source, read_on: job.today, answers };
    return { outcome: createEvent(`page.${kind}`, at, { ...described(reason), ...spent }), keptParts };
  }

  const savedUsd = state?.cost_usd ?? 0;
  if (!applied || !conclusion.holdings) {
    const reason = conclusion.kind === "skipped" ? conclusion.reason : "";
    const seen = state && !isSuperseded(job.candidate, state) && new Date(fetchedAt) > state.seen_at;
    return {
      outcome: createEvent("page.skipped", at, { ...described(reason), savedUsd }),
      state: seen ? { ...state, seen_at: new Date(fetchedAt), blind_run_id: null } : undefined,
    };
  }

  const { counts } = applied;
  const preview = applied.preview && jsonContent(applied.preview);
  const settled = maySettle(job, state) && counts.created + counts.updated === 0;
  const writes = writesOf(job, state, conclusion.holdings, { settled, costUsd: spent.costUsd }, now);
  const effects = { records: counts, notices: applied.notices.slice(0, MAX_NOTICES), previewHash: preview?.hash };
  if (conclusion.kind === "skipped") {
    const body = { ...described(conclusion.reason, applied.notes), ...effects, savedUsd };
    return { ...writes, preview, outcome: createEvent("page.skipped", at, body) };
  }
  const { by, cause, changes, holdings, notes } = conclusion;
  const how = holdings.snapshot.events
    ? "parsed"
    : holdings.freshness
      ? "only the changed sections read"
      : "read whole";
  const reason = `${counts.found > 0 ? counted(counts.found, "record") : "Nothing found"} (${CAUSES[cause]}; ${how})`;
  const body: EventBody<"page.read"> = {
    ...described(reason, notes, applied.notes),
    ...spent,
    ...effects,
    by,
    cause,
    changes,
  };
  return { ...writes, preview, outcome: createEvent("page.read", at, body) };
}
