import { type Config, createEvent, type Outcome, pageRef } from "@vigie/contracts";
import { all, askDocuments, combine, jobOf, partsOf, readingOf } from "@vigie/extractor";
import type { Llm } from "@vigie/llm";
import { planPage, type RecordData } from "@vigie/records";
import { startOfDay } from "@vigie/runtime";
import { jsonContent, pinConfig } from "@vigie/store";
import type { ConvertedPage } from "./convert.ts";

export interface Trial {
  runId: string;
  llm: Llm;
  /** With one provider, so that no fallback answers in its place. */
  config: Config;
  now: Date;
  signal: AbortSignal;
}

export type PageReading = { costUsd: number; notes: string[] } & (
  | { outcome: "read"; records: RecordData[]; latencyMs: number }
  | { outcome: Extract<Outcome, "failed" | "unread" | "unreachable">; reason: string }
);

/**
 * A page's first reading, through the extractor's prompt and the records' checks, with nothing saved. The page lives
 * on the day that its labels name, while the ledger and the budget keep the real one.
 */
export async function readPage(
  { runId, llm, config, now, signal }: Trial,
  labelled: ConvertedPage,
): Promise<PageReading> {
  const { item, source, today } = labelled;
  if (item.kind === "unreachable") return { outcome: item.kind, reason: item.reason, costUsd: 0, notes: item.notes };
  const { snapshot, url } = item;
  const time = today ? startOfDay(today, source.timezone ?? config.timezone) : now;
  const candidate = createEvent(
    "page.candidate",
    { runId, time },
    {
      run: { configHash: pinConfig(config).hash, force: true, dryRun: true },
      page: pageRef(source.key, url),
      snapshotHash: jsonContent(snapshot).hash,
      fetchedAt: time.toISOString(),
      notes: [],
    },
  );
  const job = jobOf(candidate, { config, sources: new Map([[source.key, source]]) }, time);
  const images = snapshot.images.flatMap((image) => {
    const bytes = item.images.find(({ hash }) => hash === image.hash)?.body;
    return bytes ? { ...image, bytes } : [];
  });

  const whole = { text: snapshot.text, images, url };
  const parts = job.task.config.records === "many" ? partsOf(whole) : [whole];
  const errand = { job, task: job.task, onWait() {}, signal };
  const result = combine(await all(parts.flatMap((document) => askDocuments(llm, [{ ...errand, document }]))));
  const { costUsd } = result;
  if (result.kind !== "read") return { outcome: result.kind, reason: result.reason, costUsd, notes: item.notes };

  const holdings = { snapshot, records: result.records };
  const reading = readingOf(job, undefined, { ...result, by: "model", cause: "new", holdings, notes: [] });
  const plan = reading && planPage(reading, { known: [], texts: [], isFirstReading: true }, time);
  if (!plan || "blind" in plan) throw new Error(`the answer for ${labelled.file} could not be checked`);
  return {
    outcome: "read",
    records: plan.entries.map(({ entry }) => entry.data),
    latencyMs: result.attempts.reduce((sum, { latencyMs }) => sum + latencyMs, 0),
    costUsd,
    notes: [...item.notes, ...result.dropped, ...plan.notes],
  };
}
