import { clip, counted, type ProviderConfig, sum } from "@vigie/contracts";
import type { RecordData } from "@vigie/records";
import { plain, styled, table } from "../../terminal/output.ts";
import { dollars } from "../../terminal/run-report.ts";
import type { LabelledPage } from "./folder.ts";
import type { PageReading } from "./read-page.ts";
import { scoreRecords } from "./score.ts";

export function pageResult({ file, source, records: expected }: LabelledPage, reading: PageReading) {
  if (reading.outcome !== "read") return { page: file, ...reading };
  const { records, ...rest } = reading;
  return { page: file, ...rest, ...scoreRecords(source.task, expected, records) };
}
type PageResult = ReturnType<typeof pageResult>;

const share = (part: number, whole: number) => (whole === 0 ? null : part / whole);

/** A page that was not read counts for neither precision nor recall: nobody knows what would have been found. */
export function providerResult({ name, model, price }: ProviderConfig, results: PageResult[]) {
  const read = results.filter((result) => result.outcome === "read");
  const correct = sum(read.map((page) => page.correct));
  const missed = sum(read.map((page) => page.misses.length));
  const invented = sum(read.map((page) => page.inventions.length));
  const latencies = read.map((page) => Math.round(page.latencyMs)).sort((a, b) => a - b);
  return {
    provider: name,
    model,
    pages: { total: results.length, read: read.length, notRead: results.length - read.length },
    records: { correct, missed, invented },
    precision: share(correct, correct + invented),
    recall: share(correct, correct + missed),
    costUsd: price ? sum(results.map((page) => page.costUsd)) : null,
    latencyMs: { median: latencies[latencies.length >> 1] ?? null, max: latencies.at(-1) ?? null },
    results: results.map((page) => ({ ...page, costUsd: price ? page.costUsd : null })),
  };
}
export type ProviderResult = ReturnType<typeof providerResult>;

/** Rounded down, so that 100% means no mistake. */
const percent = (ratio: number | null) => (ratio === null ? "-" : `${Math.floor(ratio * 1000 + 1e-9) / 10}%`);
const seconds = (ms: number | null) => (ms === null ? "-" : `${(ms / 1000).toFixed(1)} s`);

function recordLine(record: RecordData): string {
  const { title, start, allDay: _allDay, timezone: _timezone, ...rest } = record;
  const isEvent = title !== undefined && (start ?? rest.occurs) !== undefined;
  const details = JSON.stringify(isEvent ? rest : record);
  return clip([isEvent && start, isEvent && title, details !== "{}" && details].filter(Boolean).join("  "), 300);
}

function pageLines(result: ProviderResult["results"][number]): string[] {
  const findings =
    result.outcome === "read"
      ? [
          ...result.misses.map((record) => `missed    ${recordLine(record)}`),
          ...result.inventions.map((record) => `invented  ${recordLine(record)}`),
        ]
      : [`not read  ${result.outcome}: ${result.reason}`];
  if (findings.length === 0) return [];
  const lines = [...findings, ...result.notes.map((note) => `note      ${note}`)];
  return [`  ${plain(result.page)}`, ...lines.map((line) => `    ${plain(line)}`)];
}

export function describeResults(providers: ProviderResult[], unlabelled: string[]): string[] {
  const header = ["provider", "model", "pages read", "precision", "recall", "cost", "median latency", "slowest"];
  const rows = providers.map(({ provider, model, pages, precision, recall, costUsd, latencyMs }) => [
    provider,
    model,
    `${pages.read} of ${pages.total}`,
    percent(precision),
    percent(recall),
    costUsd === null ? "unknown" : dollars(costUsd),
    seconds(latencyMs.median),
    seconds(latencyMs.max),
  ]);
  const details = providers.flatMap(({ provider, results }) => {
    const lines = results.flatMap(pageLines);
    return lines.length > 0 ? [styled("bold", plain(provider)), ...lines, ""] : [];
  });
  const remarks = [
    providers.some(({ pages }) => pages.notRead > 0) &&
      "Precision and recall cover only the pages that were read, so compare providers that read the same ones.",
    unlabelled.length > 0 &&
      `Left out, with no expected records: ${counted(unlabelled.length, "page")} (${plain(clip(unlabelled.join(", "), 200))}).`,
  ].filter((remark) => remark !== false);
  return [...details, table(header, rows), ...(remarks.length > 0 ? ["", ...remarks] : [])];
}
