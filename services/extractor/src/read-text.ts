import { clip, type ReadCause, type Snapshot, sha256 } from "@vigie/contracts";
import type { RawRecord } from "@vigie/records";
import { daysBetween } from "@vigie/runtime";
import type { Row } from "@vigie/store";
import type { Conclusion } from "./conclusion.ts";
import { isFresh } from "./decide-reading.ts";
import { partsOf } from "./model/parts.ts";
import type { Document } from "./model/prompt.ts";
import { combine, NOTHING_SPENT, type Result } from "./model/result.ts";
import type { PageContext } from "./page-context.ts";
import { countReads } from "./sections/counters.ts";
import { type Change, mergeRecords, planSections, type SectionPlan } from "./sections/plan-sections.ts";

const NOTHING_TO_READ = {
  counter: "Only a counter or a clock changed",
  removed: "Text was removed and none added",
  reordered: "The same text, in another order",
};

const SHOWN_CHANGES = 5;

function changesBetween(before: string, after: string) {
  const only = (text: string, other: string) => {
    const known = new Set(other.split("\n"));
    const lines = text.split("\n").filter((line) => !known.has(line));
    return lines.slice(0, SHOWN_CHANGES).map((line) => clip(line, 160));
  };
  return { added: only(after, before), removed: only(before, after) };
}

/** Reads a document, in parts when it is long. Parts that an unfinished reading left answered are not sent again. */
async function readDocument({ job, memory, ask }: PageContext, document: Document) {
  const parts = job.task.config.records === "many" ? partsOf(document) : [document];
  const { page, run } = job.candidate;
  const kept = parts.length > 1 && !run.force ? await memory.keptParts(page.id) : undefined;
  const answers = kept && daysBetween(kept.read_on, job.today) < job.config.reread.afterDays ? kept.answers : {};
  const keyOf = ({ text, images }: Document) =>
    sha256([job.promptHash, text, ...images.map(({ bytes }) => sha256(bytes))].join());
  const keys = parts.length > 1 ? parts.map(keyOf) : [];
  const asked = await ask(
    job.task,
    parts.filter((_, index) => !answers[keys[index] ?? ""]),
  );
  const results = parts.flatMap((_, index): Result | [] => {
    const records = answers[keys[index] ?? ""];
    return records ? { ...NOTHING_SPENT, kind: "read", records, dropped: [] } : (asked.shift() ?? []);
  });
  const answered = keys.flatMap((key, index) =>
    results[index]?.kind === "read" ? [[key, results[index].records] as const] : [],
  );
  return { result: combine(results), keptParts: answered.length > 0 ? Object.fromEntries(answered) : undefined };
}

/** Has a model read a page: the sections that changed where that gives the same records, or else all of it. */
export async function readText(
  context: PageContext,
  snapshot: Snapshot,
  cause: ReadCause,
  previous: { reading?: Row<"readings">; mayBuildOn: boolean },
): Promise<Conclusion> {
  const { job, state, memory } = context;
  const { page, fetchedAt } = job.candidate;
  const { reading } = previous;
  const before = reading && (await memory.snapshot(reading.snapshot_hash));
  const counters = state?.counters ?? {};
  const fetch = { time: new Date(fetchedAt), timezone: job.timezone };
  // Only events carry the evidence that ties each record to its section.
  const change: Change | undefined =
    before && !before.events && previous.mayBuildOn && job.task.name === "events" && isFresh(reading, job)
      ? { before, records: reading.records, after: snapshot, counters, fetch }
      : undefined;

  const plan: SectionPlan = change ? planSections(change) : { read: "whole" };
  if (plan.read === "nothing") {
    return {
      kind: "skipped",
      reason: NOTHING_TO_READ[plan.why],
      holdings: { snapshot, records: plan.keep, freshness: reading },
    };
  }
  const excerpt = plan.read === "sections" ? plan : undefined;
  const { text, images } = excerpt ?? snapshot;
  const url = page.url.startsWith("file:") ? undefined : page.url;
  const { result, keptParts } = await readDocument(context, {
    text,
    images: await memory.images(images),
    url,
    excerpt: !!excerpt,
  });
  if (result.kind !== "read") return { ...result, keptParts };

  const records: RawRecord[] = excerpt ? mergeRecords(excerpt.keep, result.records) : result.records;
  const isEvents = before && job.task.name === "events";
  return {
    ...result,
    by: "model",
    cause,
    notes: result.dropped,
    changes: before && cause === "changed" ? changesBetween(before.text, snapshot.text) : undefined,
    holdings: {
      snapshot,
      records,
      freshness: excerpt && reading,
      counters: isEvents ? countReads(counters, { before: before.text, after: snapshot.text }, records) : {},
    },
  };
}
