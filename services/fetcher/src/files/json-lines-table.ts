import { decodedText, type FileOptions, FileProblem } from "./decoded-text.ts";
import { cellText, columnKey, MAX_ROW_LENGTH, peek, type Row, type Table } from "./table.ts";

/** The columns of the file are the keys of this many rows at its start. */
const SAMPLE_ROWS = 100;

/** A file of one JSON object a line, read as it is needed. */
export async function jsonLinesTable(path: string, options: FileOptions): Promise<Table> {
  const { head, whole, close } = await peek(rowsOf(decodedText(path, options)), (rows) => rows.length >= SAMPLE_ROWS);
  const columns = head.flatMap((row) => ("cells" in row ? row.cells.map(([name]) => name) : []));
  return { columns: [...new Map(columns.map((name) => [columnKey(name), name])).values()], rows: whole, close };
}

async function* rowsOf(text: AsyncGenerator<string>): AsyncGenerator<Row> {
  let [line, rest, started] = [0, "", false];
  function* rows(lines: string[]): Generator<Row> {
    for (const content of lines.map((one) => one.trim())) {
      line++;
      if (content === "") continue;
      if (!started && (content.startsWith("[") || content === "{")) {
        throw new FileProblem(
          "the file is one JSON value; save it as JSON Lines, one object a line (jq -c '.[]' does that)",
        );
      }
      started = true;
      yield rowOf(line, content);
    }
  }
  for await (const piece of text) {
    // A carriage return at the very end may be the first half of a Windows line end.
    const lines = (rest + piece).split(/\r\n|\n|\r(?!$)/);
    rest = lines.pop() ?? "";
    yield* rows(lines);
    if (rest.length > MAX_ROW_LENGTH) {
      throw new FileProblem(
        `from line ${line + 1} on, nothing can be read: a row is over the limit of ${MAX_ROW_LENGTH / 1e6} MB`,
      );
    }
  }
  yield* rows([rest]);
}

function rowOf(line: number, content: string): Row {
  let value: unknown;
  try {
    value = JSON.parse(content.replace(/,$/, ""));
  } catch {
    return { line, problem: "it is not valid JSON; each line must be one whole object" };
  }
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    return { line, problem: "it is not a JSON object; each line must be one" };
  }
  const tooLong = Object.entries(value).find(
    ([name, held]) => /id$/i.test(name) && Number.isInteger(held) && !Number.isSafeInteger(held),
  );
  if (tooLong) return { line, problem: `"${tooLong[0]}" has too many digits for a JSON number; put it in quotes` };
  return { line, cells: jsonCells(value) };
}

export function jsonCells(object: object): [string, string][] {
  const textOf = (held: unknown) => (typeof held === "object" ? JSON.stringify(held) : String(held));
  return Object.entries(object).map(([name, held]) => [cellText(name), cellText(textOf(held ?? ""))]);
}
