import { stringify } from "csv-stringify/sync";
import { plain } from "../../terminal/output.ts";
import type { RecordJson } from "./describe.ts";

const OWN_COLUMNS = ["id", "status", "source", "page", "flags", "task"];
const EVENT_COLUMNS = [
  "title",
  "start",
  "end",
  "timezone",
  "venue",
  "address",
  "town",
  "organiser",
  "price",
  "url",
  "state",
];

/** What a spreadsheet would take for a formula, full-width forms included. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/;

function cell(value: unknown): string | number {
  if (typeof value === "number") return value;
  const isList = Array.isArray(value) && value.every((item) => typeof item !== "object");
  const text = plain(isList ? value.join("; ") : typeof value === "object" ? JSON.stringify(value) : `${value}`);
  return FORMULA.test(text) ? `'${text}` : text;
}

/** A column for each field that any record has. */
export function recordsCsv(records: RecordJson[]): string {
  const hasEvents = records.some((record) => record.task === "events");
  const fields = [
    ...new Set([...(hasEvents ? EVENT_COLUMNS : []), ...records.flatMap(({ data }) => Object.keys(data))]),
  ];
  // `vigie import` takes a row with no task for an event.
  const isMixed = records.some(({ task }) => task !== records[0]?.task);
  const header = [
    ...OWN_COLUMNS.filter((column) => isMixed || column !== "task"),
    ...fields.map((field) => (OWN_COLUMNS.includes(field) ? `data.${field}` : field)),
  ];
  const rows = records.map(({ id, status, source, url, flags, task, data }) => [
    id,
    status,
    source,
    url,
    flags,
    ...(isMixed ? [task] : []),
    ...fields.map((field) => data[field] ?? ""),
  ]);
  // Excel needs the byte-order mark to read accents. Where it splits on semicolons, quotes keep a cell whole.
  return stringify(
    [header, ...rows].map((row) => row.map(cell)),
    { bom: true, quoted_match: /;/ },
  );
}
