import type { ParsedEvent, ReadCause, Snapshot } from "@vigie/contracts";
import type { RawRecord } from "@vigie/records";
import { missingContent } from "@vigie/store";
import type { Conclusion } from "./conclusion.ts";
import { decideReading, isFresh } from "./decide-reading.ts";
import { relevanceTask, summaryKey, summaryOf, unjudged } from "./model/relevance.ts";
import { combine } from "./model/result.ts";
import type { PageContext } from "./page-context.ts";
import { readText } from "./read-text.ts";

/** A parser has read the events. With a gate, a model judges those that it has not judged before. */
async function readParsed(
  { job, ask }: PageContext,
  snapshot: Snapshot & { events: ParsedEvent[] },
  cause: ReadCause,
  earlier: RawRecord[],
): Promise<Conclusion> {
  const summaries = job.source.gate ? unjudged(snapshot.events, earlier, job.today) : [];
  const results = await ask(
    relevanceTask,
    summaries.map((text) => ({ text, images: [] })),
  );
  const result = combine(results);
  if (result.kind !== "read") return result;
  const present = new Set<unknown>(
    earlier.length > 0 ? snapshot.events.map((event) => summaryKey(summaryOf(event))) : [],
  );
  const judged = summaries.map((summary, index) => ({ key: summaryKey(summary), ...result.records[index] }));
  const records = [...earlier.filter(({ key }) => present.has(key)), ...judged];
  return {
    ...result,
    by: summaries.length > 0 ? "model" : "parser",
    cause,
    notes: [],
    holdings: { snapshot, records },
  };
}

/** A task of the user's own takes a calendar's events as text. */
function asText({ events, ...snapshot }: Snapshot): Snapshot {
  return events ? { ...snapshot, text: events.map((event) => JSON.stringify(event)).join("\n\n") } : snapshot;
}

/** Finds out what a page holds, asking a model for no more than earlier readings leave open. */
export async function readPage(context: PageContext): Promise<Conclusion> {
  const { job, state, memory } = context;
  const { page, snapshotHash } = job.candidate;
  const decision = decideReading(job, state);
  if (decision.do === "skip") return { kind: "skipped", reason: decision.reason };

  const reuse = decision.do === "reapply" || decision.reuse;
  const [stored, same, current] = await Promise.all([
    memory.snapshot(snapshotHash),
    reuse ? memory.reading({ pageId: page.id, fingerprint: job.fingerprint }) : undefined,
    state && memory.reading({ pageId: page.id, fingerprint: state.fingerprint }),
  ]);
  if (!stored) throw missingContent(snapshotHash);
  const snapshot = job.task.name === "events" ? stored : asText(stored);

  if (same && isFresh(same, job)) {
    const what = decision.do === "reapply" ? "Unchanged, with new settings" : "Back to an earlier text";
    const reason = `${what}: its reading of ${same.read_on} was applied again`;
    return { kind: "skipped", reason, holdings: { snapshot, records: same.records, freshness: same } };
  }
  const cause = decision.do === "read" ? decision.cause : "expired";
  if (!snapshot.events)
    return readText(context, snapshot, cause, { reading: current, mayBuildOn: reuse && cause === "changed" });
  const judgementsHold = cause === "changed" || cause === "expired";
  return readParsed(
    context,
    { ...snapshot, events: snapshot.events },
    cause,
    (judgementsHold && current?.records) || [],
  );
}
