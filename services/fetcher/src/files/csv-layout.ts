import { type Options, parse } from "csv-parse/sync";

export interface Layout {
  delimiter: string;
  /** How many records come before the header. */
  headerIndex: number;
  header: string[];
}

export const CSV_OPTIONS: Options = {
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
  ltrim: true,
};

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_RECORDS = 50;

/** How far a record's cells reach. A spreadsheet pads every row, a title too, with empty ones. */
const reach = (cells: string[]) => cells.findLastIndex((cell) => cell.trim() !== "") + 1;

/**
 * The delimiter and header of a file that begins with `sample`. The header is the first row that `isHeader` knows,
 * or else the first that is as wide as most, which passes over a title.
 */
export function findLayout(sample: string, isHeader: (cells: string[]) => boolean, given?: string): Layout | undefined {
  const layouts = (given ? [given.replace(/^(tab|\\t)$/i, "\t")] : DELIMITERS).flatMap((delimiter) => {
    const records: string[][] = parse(sample, {
      ...CSV_OPTIONS,
      delimiter,
      to: SAMPLE_RECORDS,
      skip_records_with_error: true,
    });
    const known = records.findIndex(isHeader);
    const headerIndex = known >= 0 ? known : firstFullRow(records);
    const header = records[headerIndex];
    if (!header) return [];
    const fitting = records.slice(headerIndex).filter((cells) => cells.length === header.length).length;
    const rank = [Number(known >= 0), Number(reach(header) > 1), fitting, header.length];
    return { delimiter, headerIndex, header, rank };
  });
  return layouts.sort((a, b) => b.rank.map((value, place) => value - (a.rank[place] ?? 0)).find(Boolean) ?? 0)[0];
}

function firstFullRow(records: string[][]): number {
  const reaches = records.map(reach);
  const filled = reaches.filter(Boolean).sort((a, b) => a - b);
  const usual = filled[Math.floor(filled.length / 2)] ?? 1;
  return reaches.findIndex((width) => width >= usual);
}
