import { clip, sha256 } from "@vigie/contracts";
import { FileProblem } from "./decoded-text.ts";
import { columnKey, type Row } from "./table.ts";

export interface RowColumns {
  idColumn?: string;
  textColumn?: string;
}

export type RowDocument = { id: string; text: string } | { problem: string };

const MAX_ID_LENGTH = 200;

/** Turns each row of one file into a document. Of past rows it keeps only the ids. Throws if a column is missing. */
export function rowDocuments(columns: string[], { idColumn, textColumn }: RowColumns): (row: Row) => RowDocument {
  const idKey = keyOf(columns, "idColumn", idColumn) ?? columns.map(columnKey).find((key) => key === "id");
  const textKey = keyOf(columns, "textColumn", textColumn);
  const firstLines = new Map<string, number>();
  const copies = new Map<string, number>();

  return (row) => {
    if ("problem" in row) return row;
    const cell = (key: string) => row.cells.find(([name]) => columnKey(name) === key)?.[1] ?? "";
    const others = () => row.cells.filter(([name, value]) => value !== "" && columnKey(name) !== idKey);
    const text = textKey
      ? cell(textKey)
      : others()
          .map(([name, value]) => (name ? `${name}: ${value}` : value))
          .join("\n");
    if (text === "")
      return { problem: `${textColumn ? `its "${textColumn}"` : "it"} is empty; fill it in, or remove the row` };
    if (idKey === undefined) {
      // From the content, so that a row inserted above changes nothing. Equal rows are numbered.
      const hash = sha256(text).slice(0, 16);
      const copy = (copies.get(hash) ?? 0) + 1;
      copies.set(hash, copy);
      return { id: copy === 1 ? hash : `${hash}-${copy}`, text };
    }
    const id = cell(idKey);
    if (id === "") return { problem: `its "${idColumn ?? "id"}" is empty; give each row an id of its own` };
    if (id.length > MAX_ID_LENGTH) return { problem: `its id is over ${MAX_ID_LENGTH} characters; is idColumn right?` };
    const firstLine = firstLines.get(id);
    if (firstLine !== undefined)
      return { problem: `the id "${id}" is already on line ${firstLine}; give each row its own` };
    firstLines.set(id, row.line);
    return { id, text };
  };
}

function keyOf(columns: string[], setting: string, name: string | undefined): string | undefined {
  if (name === undefined) return undefined;
  const count = columns.filter((column) => columnKey(column) === columnKey(name)).length;
  if (count === 1) return columnKey(name);
  if (count > 1) throw new FileProblem(`several columns are named "${name}"; rename all but one`);
  throw new FileProblem(`no column is named "${name}"; set ${setting} to one of: ${clip(columns.join(", "), 300)}`);
}
