import { type Document, isScalar, visit } from "yaml";

/** A slip that a parser would let through, with a value other than the one that was meant. */
export interface Slip {
  offset: number;
  message: string;
}

const CURLY_QUOTED = /^(?:[“”„][^“”]*[“”]|‘.*’)$/;
const CURLY_FIX = 'these are curly quotes; type straight ones (")';

/**
 * Text pasted from a web page or a word processor brings spaces that look ordinary, and marks that do not show.
 * The YAML parser knows no lone carriage return, and would take such a file for one long comment.
 */
export function withPlainWhitespace(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/[\u00a0\u2007\u202f]/g, " ")
    .replace(/[\u200b\u2060\ufeff]/g, "");
}

/** The keys whose values often hold a "#". */
const HASH_KEYS = new Set<unknown>(["select", "ignore", "gate", "instructions"]);

export function yamlSlips(document: Document, text: string): Slip[] {
  const slips: Slip[] = [];
  visit(document, {
    Scalar(_, { type, value, range }) {
      if (range && type === "PLAIN" && CURLY_QUOTED.test(String(value)))
        slips.push({ offset: range[0], message: CURLY_FIX });
    },
    Pair(_, { key, value }) {
      if (!isScalar(key) || !HASH_KEYS.has(key.value) || !isScalar(value) || value.type !== "PLAIN") return;
      const [offset = 0, end, endOfComment] = value.range ?? [];
      if (!/^[ \t]*#[^\s#]/.test(text.slice(end, endOfComment))) return;
      const message = `${key.value}: "#" starts a comment; put the value in quotes, or a space after the "#" of a comment`;
      slips.push({ offset, message });
    },
  });
  return slips;
}

function envLineFix(line: string): string | undefined {
  if (/^(#|$)/.test(line)) return undefined;
  const value = /^(?:export\s+)?[\w.-]+(?:\s*=|:\s)\s*(.*)/.exec(line)?.[1];
  if (value === undefined) return 'write NAME=value on one line, or start a comment with "#"';
  if (/^[“”„‘’]/.test(value)) return CURLY_FIX;
  if (/^[^#]*[^\s#]#/.test(value))
    return '"#" would cut this value short; write it %23 in the password of an address, or else put the value in quotes';
  return undefined;
}

/** dotenv passes over what it cannot read. A message never quotes the line, which may hold a secret. */
export function envSlips(text: string): { line: number; message: string }[] {
  // A value in quotes may hold anything, line breaks included.
  const unquoted = text.replace(/^([^#=\n]*=)[ \t]*(["'`])(?:\\.|(?!\2)[^\\])*\2/gms, (whole, name) =>
    name.concat(whole.replace(/[^\n]/g, "")),
  );
  return unquoted.split("\n").flatMap((line, index) => {
    const message = envLineFix(line.trim());
    return message ? [{ line: index + 1, message }] : [];
  });
}
