import { styleText } from "node:util";

/** Control characters and bidirectional overrides: text from a page or a model must not drive the terminal. */
const UNPRINTABLE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu;

/** Any outside text, made safe to print on one line. */
export function plain(text: string): string {
  return text.replace(UNPRINTABLE, " ");
}

export type Style = Parameters<typeof styleText>[0];

/** Colours text when standard output is a terminal that wants colour. */
export function styled(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

export function print(...lines: string[]): void {
  process.stdout.write(`${lines.join("\n")}\n`);
}

export function printError(...lines: string[]): void {
  process.stderr.write(`${lines.join("\n")}\n`);
}

export function printJson(value: unknown): void {
  // JSON escapes the C0 controls by itself, but not those of C1.
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  print(JSON.stringify(value, null, 2).replace(/[\u007f-\u009f]/g, escaped));
}

/** Aligned columns under a header. Cells are made `plain`. */
export function table(header: string[], rows: (string | number)[][]): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => plain(String(cell))));
  const widths = header.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const [head = "", ...body] = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  return [styled("dim", head), ...body].join("\n");
}
