import { parse } from "csv-parse";
import { parse as parseStrictly } from "csv-parse/sync";
import { CSV_OPTIONS, findLayout, type Layout } from "./csv-layout.ts";
import { decodedText, type FileOptions, FileProblem } from "./decoded-text.ts";
import { cellText, MAX_ROW_LENGTH, peek, type Row, type Table } from "./table.ts";

const SAMPLE_LENGTH = 60_000;
const OPEN_QUOTE = 'a quote (") opens and is not closed; close it, and double any quote inside a cell';

interface CsvRecord {
  record: string[];
  raw: string;
}

/** A CSV file, read as it is needed. `isHeader` recognises the row of column names. */
export async function csvTable(
  path: string,
  options: FileOptions,
  isHeader: (cells: string[]) => boolean,
): Promise<Table> {
  const { head, whole, close } = await peek(
    decodedText(path, options),
    (pieces) => pieces.join("").length >= SAMPLE_LENGTH,
  );
  const layout = findLayout(head.join(""), isHeader, options.delimiter);
  const columns = layout?.header.map(cellText) ?? [];
  return {
    close,
    columns: columns.filter(Boolean),
    rows: rowsOf(whole, columns, layout ?? { delimiter: ",", headerIndex: Infinity, header: [] }),
  };
}

async function* rowsOf(
  text: AsyncGenerator<string>,
  columns: string[],
  { delimiter, headerIndex }: Layout,
): AsyncGenerator<Row> {
  let [nextLine, index] = [1, -1];
  for await (const item of recordsOf(text, delimiter)) {
    const line = nextLine;
    if (item instanceof Error) throw new FileProblem(`from line ${line} on, nothing can be read: ${explain(item)}`);
    // The parser's own count takes a Windows line end inside a cell for two.
    nextLine += item.record.reduce((lines, cell) => lines + (cell.match(/\r\n?|\n/g)?.length ?? 0), 1);
    if (++index <= headerIndex) continue;
    const values = item.record.map((cell) => cellText(cell.replace(/^"([^"]*)" +$/, "$1")));
    const repeatsHeader = columns.length > 1 && columns.every((name, place) => values[place] === name);
    if (repeatsHeader || values.every((value) => value === "")) continue;
    if (swallowsRows(item, delimiter)) yield { line, problem: `up to line ${nextLine - 1}, ${OPEN_QUOTE}` };
    else if (values.slice(columns.length).some(Boolean)) {
      const advice = `put quotes around a cell that holds ${JSON.stringify(delimiter)}`;
      yield { line, problem: `it has ${values.length} cells and the header has ${columns.length}; ${advice}` };
    } else yield { line, cells: columns.map((name, place) => [name, values[place] ?? ""]) };
  }
}

/** Feeds the parser by hand: as a stream, it would drop the good records that it holds when it meets an error. */
async function* recordsOf(text: AsyncGenerator<string>, delimiter: string): AsyncGenerator<CsvRecord | Error> {
  const ready: (CsvRecord | Error)[] = [];
  const on_record = (record: unknown) => void ready.push(record as CsvRecord);
  const parser = parse({ ...CSV_OPTIONS, delimiter, raw: true, max_record_size: MAX_ROW_LENGTH, on_record });
  const failed = new Promise((resolve) => parser.on("error", (error) => resolve(ready.push(error))));
  const step = (start: (done: (error?: Error | null) => void) => void) =>
    new Promise((resolve) => start((error) => resolve(error && failed)));
  for await (const piece of text) {
    await step((done) => parser.write(piece, done));
    yield* ready.splice(0);
  }
  await step((done) => parser.end(done));
  yield* ready;
}

function explain(error: Error & { code?: string }): string {
  if (error.code === "CSV_QUOTE_NOT_CLOSED") return OPEN_QUOTE;
  if (error.code !== "CSV_MAX_RECORD_SIZE") return error.message;
  return `a row is over the limit of ${MAX_ROW_LENGTH / 1e6} MB, or ${OPEN_QUOTE}`;
}

/** A stray quote is let through as text, but not one that has joined several lines into one cell. */
function swallowsRows({ record, raw }: CsvRecord, delimiter: string): boolean {
  if (!record.some((cell) => cell.startsWith('"') && /[\r\n]/.test(cell))) return false;
  try {
    parseStrictly(raw.trim(), { delimiter, trim: true });
    return false;
  } catch {
    return true;
  }
}
