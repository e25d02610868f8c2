import { UsageError } from "@vigie/contracts";
import { getRecord, type HistoryEntry, type RecordDetail, recentDecisions } from "@vigie/records";
import type { Action } from "../../program/action.ts";
import { loadSetup } from "../../setup/setup.ts";
import { plain, print, printJson, styled, table } from "../../terminal/output.ts";
import { withStore } from "../../wiring/store.ts";
import { changeText, recordJson, shortTime, valueText, whenOf } from "./describe.ts";

function historyTable(entries: HistoryEntry[], timeZone: string): string {
  const rows = entries.map(({ at, action, actor, decisionId = "", undone, title, status, changes }) => [
    shortTime(at.toLocaleString("sv-SE", { timeZone })),
    decisionId,
    undone ? `${action} (undone)` : action,
    actor,
    title,
    changes.map(changeText).join("; ") || status,
  ]);
  return table(["when", "decision", "action", "by", "record", "result"], rows);
}

function section(heading: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ["", styled("bold", heading), ...lines.map((line) => `  ${line}`)];
}

function detailLines(record: RecordDetail, timeZone: string): string[] {
  const fields = Object.entries(record.data).map(
    ([field, value]) => `${field}: ${valueText(value)}${record.editedFields.includes(field) ? " (edited)" : ""}`,
  );
  const evidence = record.evidence.flatMap(({ url, gone, quote, excerpt }) => [
    plain(`${url}${gone ? " (gone)" : ""}`),
    `  ${excerpt.map(({ text, marked }) => (marked ? styled("inverse", plain(text)) : plain(text))).join("") || plain(quote ?? "")}`,
  ]);
  const status = record.mergedInto ? `merged into ${record.mergedInto}` : record.status;
  return [
    `${styled("bold", plain(record.title))} ${plain(`(${record.id}, ${status})`)}`,
    ...fields.map((line) => `  ${plain(line)}`),
    ...section(
      "Flags",
      record.flags.map((flag) => plain(flag.message)),
    ),
    ...section("Waiting revision", record.revision.map(changeText).map(plain)),
    ...section(
      "Possible duplicates",
      record.duplicates.map((other) => plain(`${other.id}  ${whenOf(other)}  ${other.title}  ${other.source}`)),
    ),
    ...section("Seen on", evidence),
    ...section("History", historyTable(record.history, timeZone).split("\n")),
  ];
}

export const show: Action<{ json?: boolean }> = async ([id = ""], options) => {
  const setup = await loadSetup(options);
  const record = await withStore(setup, (db) => getRecord(db, id, { now: setup.clock() }));
  if (!record) throw new UsageError(`No record has the id ${id}. "vigie records" lists them.`);
  if (options.json) printJson({ ...recordJson(record), history: record.history });
  else print(...detailLines(record, setup.config.timezone));
  return 0;
};

export const history: Action<{ json?: boolean; limit?: number }> = async (_, options) => {
  const setup = await loadSetup(options);
  const entries = await withStore(setup, (db) => recentDecisions(db, { limit: options.limit }));
  if (options.json) printJson(entries);
  else print(entries.length > 0 ? historyTable(entries, setup.config.timezone) : "No decisions yet.");
  return 0;
};
