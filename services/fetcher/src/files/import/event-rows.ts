import { describeError } from "@vigie/runtime";
import { at, isNode } from "../../markup/json-values.ts";
import { csvTable } from "../csv-table.ts";
import { type FileOptions, FileProblem, wholeText } from "../decoded-text.ts";
import { jsonCells, jsonLinesTable } from "../json-lines-table.ts";
import type { Table } from "../table.ts";
import { isEventHeader } from "./columns.ts";

export type PlacedRow = { place: string } & ({ cells: Map<string, string> } | { problem: string });

export interface EventRows {
  columns: string[];
  rows: PlacedRow[];
}

const MAX_ROWS = 200_000;

export async function csvRows(path: string, options: FileOptions): Promise<EventRows> {
  // An export puts an apostrophe before what a spreadsheet would take for a formula.
  return collect(await csvTable(path, options, isEventHeader), (text) => text.replace(/^'(?=\s*[=+\-@＝＋－＠])/, ""));
}

/** A JSON list of events, an object that holds one, or JSON Lines. */
export async function jsonRows(path: string, options: FileOptions): Promise<EventRows> {
  const text = await wholeText(path, options);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    if (/^\s*\{.*\S/.test(text.slice(0, 1000))) return collect(await jsonLinesTable(path, options));
    throw new FileProblem(`the file is not valid JSON: ${describeError(error)}`);
  }
  const list = [value, at(value, "events"), at(value, "records"), at(value, "items")].find(Array.isArray) ?? [value];
  const rows = list.map((item, index): PlacedRow => {
    const place = `item ${index + 1}`;
    if (!isNode(item)) return { place, problem: "it is not a JSON object" };
    // In Vigie's own export, the `url` beside `data` is the page that was read and not the event's link.
    const flat = isNode(item.data) ? { id: item.id, status: item.status, task: item.task, ...item.data } : item;
    // A venue or an organiser often comes as an object.
    const named = Object.entries(flat).map(([key, held]) => [key, at(held, "name") ?? held]);
    return { place, cells: new Map(jsonCells(Object.fromEntries(named))) };
  });
  return { columns: columnsOf(rows), rows };
}

async function collect(table: Table, clean = (text: string) => text): Promise<EventRows> {
  const rows: PlacedRow[] = [];
  try {
    for await (const row of table.rows) {
      if (rows.length === MAX_ROWS) throw new FileProblem(`the file is over the limit of ${MAX_ROWS} rows; split it`);
      const place = `line ${row.line}`;
      rows.push(
        "problem" in row
          ? { place, problem: row.problem }
          : { place, cells: new Map(row.cells.map(([name, text]) => [name, clean(text)])) },
      );
    }
  } finally {
    await table.close();
  }
  return { columns: [...new Set([...table.columns, ...columnsOf(rows)])], rows };
}

function columnsOf(rows: PlacedRow[]): string[] {
  const columns = new Set<string>();
  for (const row of rows) for (const name of "cells" in row ? row.cells.keys() : []) columns.add(name);
  return [...columns].filter(Boolean);
}
