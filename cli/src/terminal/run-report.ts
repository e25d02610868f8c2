import { clip, counted, type PageResult, type Preview, type RunReport, type Verdict } from "@vigie/contracts";
import { plain, type Style, styled } from "./output.ts";

const VERDICT_STYLES: Record<Verdict, Style> = { healthy: "green", degraded: "yellow", failed: "red" };
const SHOWN = 10;

export function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

function limited(lines: string[], most: number, indent = ""): string[] {
  return lines.length <= most ? lines : [...lines.slice(0, most), `${indent}and ${lines.length - most} more`];
}

/** Pages with the same outcome and reason are listed under it once: in an outage, that is all of them. */
function notReadLines(results: PageResult[], most: number): string[] {
  const groups = new Map<string, string[]>();
  for (const { outcome, reason, url } of results) {
    if (outcome === "read" || outcome === "skipped") continue;
    const urls = groups.get(`${outcome}: ${reason}`) ?? [];
    groups.set(`${outcome}: ${reason}`, urls);
    urls.push(`    ${plain(url)}`);
  }
  const shown = [...groups].map(([reason, urls]) => [`  ${plain(reason)}`, ...limited(urls, most, "    ")].join("\n"));
  return limited(shown, 2 * most, "  ");
}

/** An alert is a paragraph. Words too long for a line, such as addresses, are left whole. */
const wrapped = (text: string) => `  ${text.replace(/(.{1,100})(?: |$)/g, "$1\n    ").trimEnd()}`;

const section = (title: string, lines: string[]) => (lines.length > 0 ? ["", styled("bold", title), ...lines] : []);

/** Keeps "nothing found", which a model or parser established, apart from "not read", which nobody did. */
export function describeReport(
  report: RunReport,
  { dryRun = false, everyPage = false, unpriced = false } = {},
): string[] {
  const { runId, verdict, pages, records, results, alerts } = report;
  const most = everyPage ? Infinity : SHOWN;
  const empty = results.filter(({ outcome, found }) => outcome === "read" && found === 0).length;
  const missed = (["failed", "unread", "unreachable", "lost"] as const).filter((outcome) => pages[outcome] > 0);
  const notRead = pages.total - pages.read - pages.skipped;
  const width = String(pages.total).length;
  const row = (count: number, text: string) => `  ${String(count).padStart(width)}  ${text}`;
  const notReadRow = row(
    notRead,
    `not read${missed.length > 0 ? ` (${missed.map((o) => `${pages[o]} ${o}`).join(", ")})` : ""}`,
  );
  const looked = results.filter(({ outcome }) => everyPage && (outcome === "read" || outcome === "skipped"));
  const notes = results.flatMap(({ url, notes = [] }) => notes.map((note) => `  ${plain(url)}: ${plain(note)}`));
  const cost =
    report.costUsd > 0 ? `, for ${dollars(report.costUsd)}${unpriced ? " (a stand-in: a price is unknown)" : ""}` : "";
  return [
    `${dryRun ? "Dry run" : "Run"} ${runId}: ${styled(VERDICT_STYLES[verdict], verdict)}, ${counted(pages.total, "page")}`,
    row(pages.read - empty, "read, with records"),
    row(empty, "read, nothing found"),
    row(pages.skipped, "skipped, nothing new to read"),
    notRead > 0 ? styled("red", notReadRow) : notReadRow,
    `${counted(report.sentToModel, "page")} sent to a model${cost}. ` +
      `Records${dryRun ? " (not saved)" : ""}: ${records.created} new, ${records.updated} updated.`,
    ...section(
      "Read or skipped",
      looked.map(({ url, outcome, reason }) => `  ${plain(url)}\n    ${outcome}: ${plain(reason)}`),
    ),
    ...section("Not read", notReadLines(results, most)),
    ...section("Notes", limited(notes, most, "  ")),
    ...section(
      "Alerts",
      alerts.map(({ level, kind, message }) => wrapped(`${level} ${kind}: ${plain(message)}`)),
    ),
  ];
}

const SIGNS = { new: "+", changed: "~", same: "=", gone: "-" };

function previewLines({ change, data, before = data, flags }: Preview[number]): string[] {
  const show = (value: unknown) => plain(clip(JSON.stringify(value) ?? "nothing", 200));
  const name = typeof data.title === "string" && data.start ? plain(`${data.start}  ${data.title}`) : show(data);
  const fields = [...new Set([...Object.keys(before), ...Object.keys(data)])];
  const differing = fields.filter((field) => JSON.stringify(before[field]) !== JSON.stringify(data[field]));
  return [
    `  ${SIGNS[change]} ${name}`,
    ...differing.map((field) => `      ${plain(field)}: ${show(before[field])} → ${show(data[field])}`),
    ...flags.map((flag) => `      ! ${plain(flag)}`),
  ];
}

/** What a dry run read, as a difference from what is stored. */
export function describePreviews(previews: { url: string; records: Preview }[]): string[] {
  if (previews.every(({ records }) => records.length === 0)) return [];
  const lines = previews.flatMap(({ url, records }) => section(plain(url), records.flatMap(previewLines)));
  return ["Against what is stored: + new, ~ changed, = the same, - no longer on the page", ...lines, ""];
}
