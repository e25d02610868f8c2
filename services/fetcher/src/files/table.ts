import { extname } from "node:path";
import { FileProblem } from "./decoded-text.ts";

/** A row's cells as `[column, text]`, or why it cannot be read. `line` is where it starts. */
export type Row = { line: number; cells: [string, string][] } | { line: number; problem: string };

export interface Table {
  columns: string[];
  /** Throws a `FileProblem` when the rest of the file cannot be read. */
  rows: AsyncIterable<Row>;
  close(): Promise<unknown>;
}

export const MAX_ROW_LENGTH = 1_000_000;

/** By the file's extension; any unknown one is taken for CSV. */
export function formatOf(path: string): "calendar" | "json" | "csv" {
  const extension = extname(path).toLowerCase();
  if (/^\.(xlsx?|xlsm|ods|numbers|docx?|pdf|zip|gz)$/.test(extension)) {
    throw new FileProblem(`a ${extension} file cannot be read; save or unpack it as CSV`);
  }
  if (/^\.(ics|ical|ifb)$/.test(extension)) return "calendar";
  return /^\.(json|jsonl|ndjson)$/.test(extension) ? "json" : "csv";
}

/** A column's name without its case, accents, spaces and punctuation. */
export function columnKey(name: string): string {
  const key = name
    .normalize("NFKD")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toLowerCase();
  return key || name.trim();
}

/** One spelling for a cell, whatever system saved it. Postgres refuses NUL and half characters. */
export function cellText(value: string): string {
  return value
    .replace(/\r\n?/g, "\n")
    .replace(/[\0\p{Cs}]/gu, "")
    .normalize("NFC")
    .trim();
}

/** The first items of a stream, until they are `enough`, and the stream again from its start. */
export async function peek<Item>(stream: AsyncGenerator<Item>, enough: (head: Item[]) => boolean) {
  const head: Item[] = [];
  while (!enough(head)) {
    const next = await stream.next();
    if (next.done) break;
    head.push(next.value);
  }
  async function* whole(): AsyncGenerator<Item> {
    yield* head;
    yield* stream;
  }
  return { head, whole: whole(), close: () => stream.return(undefined) };
}
