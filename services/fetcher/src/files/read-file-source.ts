import { resolve } from "node:path";
import { type Snapshot, sourceUrl } from "@vigie/contracts";
import { markupText } from "../markup/markup-text.ts";
import type { ReaderDeps, SourceItem, SourceJob } from "../source-reader.ts";
import { csvTable } from "./csv-table.ts";
import { type FileOptions, FileProblem, wholeText } from "./decoded-text.ts";
import { jsonLinesTable } from "./json-lines-table.ts";
import { type RowColumns, rowDocuments } from "./row-documents.ts";
import { columnKey, formatOf, type Table } from "./table.ts";

/** The documents of a `file:` source: one for each row, or one for a whole calendar. */
export async function* readFileSource(job: SourceJob, { baseDir, clock }: ReaderDeps): AsyncIterable<SourceItem> {
  const { source } = job;
  const [url, path, fetchedAt] = [sourceUrl(source), resolve(baseDir, source.file ?? ""), clock()];
  const options: FileOptions = {
    encoding: source.encoding,
    delimiter: source.delimiter,
    encodingOption: "encoding:",
  };
  const page = (at: string, snapshot: Snapshot, notes: string[] = []): SourceItem => ({
    kind: "page",
    url: at,
    snapshot,
    images: [],
    fetchedAt,
    notes,
  });
  const unreachable = (at: string, reason: string): SourceItem => ({ kind: "unreachable", url: at, reason, notes: [] });

  let table: Table | undefined;
  try {
    const format = formatOf(path);
    if (format === "calendar") {
      const { parseCalendar } = await import("../calendar/parse-calendar.ts");
      const calendar = parseCalendar(await wholeText(path, options), source.timezone ?? job.config.timezone);
      if ("problem" in calendar) throw new FileProblem(calendar.problem);
      const { events, notes } = calendar;
      if (source.task === "events") yield page(url, { text: "", images: [], events }, notes);
      else yield page(url, { text: markupText(events, ""), images: [] }, notes);
      return;
    }
    table = await (format === "csv" ? csvTable(path, options, headerTest(source)) : jsonLinesTable(path, options));
    const documentOf = rowDocuments(table.columns, table.columns.length > 0 ? source : {});
    let empty = true;
    for await (const row of table.rows) {
      job.signal?.throwIfAborted();
      empty = false;
      const document = documentOf(row);
      if ("problem" in document) yield unreachable(`${url}?line=${row.line}`, `line ${row.line}: ${document.problem}`);
      else yield page(`${url}#${document.id}`, { text: document.text, images: [] });
    }
    if (empty)
      throw new FileProblem(
        "the file has no rows; it needs one for each document, and a CSV file needs column names above them",
      );
  } catch (error) {
    if (!(error instanceof FileProblem)) throw error;
    yield unreachable(url, error.message);
  } finally {
    await table?.close();
  }
}

/** The header is the row that names the configured columns, or else an id. */
function headerTest({ idColumn, textColumn }: RowColumns): (cells: string[]) => boolean {
  const named = [idColumn, textColumn].flatMap((name) => (name === undefined ? [] : columnKey(name)));
  const wanted = named.length > 0 ? named : ["id"];
  return (cells) => wanted.every((key) => cells.some((cell) => columnKey(cell) === key));
}
