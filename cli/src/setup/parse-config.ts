import { type Config, type ConfigMistake, configSchema, UsageError } from "@vigie/contracts";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { type ConfigCheck, checkConfig } from "./check-config.ts";
import { mistakesOf } from "./config-mistakes.ts";
import { withPlainWhitespace, yamlSlips } from "./typing-slips.ts";

const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "indent with spaces, not tabs",
  DUPLICATE_KEY: "this key is given twice; keep one, with the entries of both",
  MULTILINE_IMPLICIT_KEY: 'put a space after ":", and write an address that has settings below it as "- url: ADDRESS"',
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation, and put a value that holds ": " in quotes',
  BAD_INDENT: "align this line with the others of its block",
  MULTIPLE_DOCS: 'remove the "---" line; the file holds one configuration',
};

/** The offset of the deepest part of `path` that the file has. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = pair ? pair.value : isSeq(node) && typeof step === "number" ? node.items[step] : undefined;
    const marker = pair?.key ?? node;
    if (isNode(marker) && marker.range) offset = marker.range[0];
  }
  return offset;
}

function nameOf(path: PropertyKey[]): string {
  const name = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("");
  return name.replace(/^\./, "") || "the file";
}

/** Throws a `UsageError` that gives, for each mistake, the line and the fix. */
export async function parseConfig(typed: string, fileName: string, also?: ConfigCheck): Promise<Config> {
  const text = withPlainWhitespace(typed);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number, message: string) =>
    `${fileName}, line ${lineCounter.linePos(offset).line || 1}: ${message}`;
  const refuse = (mistakes: ConfigMistake[]) =>
    new UsageError(
      mistakes.map(({ path, message }) => at(offsetOf(document, path), `${nameOf(path)}: ${message}`)).join("\n"),
    );

  const slips = yamlSlips(document, text);
  if (slips.length > 0) throw new UsageError(slips.map(({ offset, message }) => at(offset, message)).join("\n"));
  visit(document, {
    // A key whose entries are all commented out is as good as absent.
    Pair: (_, { value }) => (isScalar(value) && value.value === null && value.source === "" ? visit.REMOVE : undefined),
    Alias(_, alias) {
      if (!alias.resolve(document))
        throw new UsageError(at(alias.range?.[0] ?? 0, 'put a value that starts with "*" in quotes'));
    },
  });
  // One syntax error begets others, so only the first is worth reading.
  const [syntax] = document.errors;
  if (syntax)
    throw new UsageError(
      at(syntax.pos[0], SYNTAX_FIXES[syntax.code] ?? `${syntax.message}; check the quotes and the indentation`),
    );

  const parsed = configSchema.safeParse(document.toJS() ?? {}, { reportInput: true });
  if (!parsed.success) throw refuse(mistakesOf(parsed.error.issues));
  const mistakes = [...(await checkConfig(parsed.data)), ...((await also?.(parsed.data)) ?? [])];
  if (mistakes.length > 0) throw refuse(mistakes);
  return parsed.data;
}
