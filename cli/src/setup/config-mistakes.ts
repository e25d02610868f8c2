import type { ConfigMistake } from "@vigie/contracts";
import { closest, distance } from "fastest-levenshtein";
import type { z } from "zod";
import { configJsonSchema } from "./config-json-schema.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The keys that the schema allows in the mapping at `path`. */
function keysAt(schema: JsonSchema | boolean | undefined, path: PropertyKey[]): string[] {
  if (typeof schema !== "object") return [];
  const branches = schema.anyOf ?? schema.oneOf;
  if (branches) return branches.flatMap((branch) => keysAt(branch, path));
  const [step, ...rest] = path;
  if (step === undefined) return Object.keys(schema.properties ?? {});
  if (typeof step === "number") return keysAt([schema.items].flat()[0], rest);
  return keysAt(schema.properties?.[String(step)] ?? schema.additionalProperties, rest);
}

function unknownKey(key: string, path: PropertyKey[]): string {
  const known = keysAt(configJsonSchema(), path);
  const bare = (name: string) => name.toLowerCase().replace(/[-_ ]/g, "");
  const nearest = closest(bare(key), ["", ...known.map(bare)]);
  const meant = distance(bare(key), nearest) <= 2 && known.find((name) => bare(name) === nearest);
  if (meant) return `unknown key; did you mean "${meant}"?`;
  return `unknown key; remove it, or check its indentation (the keys here are ${known.join(", ")})`;
}

const KINDS: Record<string, string> = {
  string: "text (put it in quotes)",
  number: "a number, with no quotes or unit",
  int: "a whole number",
  boolean: "true or false",
  array: 'a list, each entry on a line that starts with "- "',
  record: "keys with values, indented below it",
};

function wrongType({ input, expected }: z.core.$ZodIssueInvalidType, path: PropertyKey[]): string {
  if (input === undefined) return "is missing; add it";
  if (expected !== "object") return `write ${KINDS[expected] ?? expected}`;
  if (input === null) return "is empty; fill it in, or remove it";
  return `write keys with values, as in "key: value" (the keys here are ${keysAt(configJsonSchema(), path).join(", ")})`;
}

/** Turns zod's findings into what a person should change. */
export function mistakesOf(issues: readonly z.core.$ZodIssue[], prefix: PropertyKey[] = []): ConfigMistake[] {
  return issues.flatMap((issue): ConfigMistake[] => {
    const path = [...prefix, ...issue.path];
    if (issue.code === "unrecognized_keys") {
      return issue.keys.map((key) => ({ path: [...path, key], message: unknownKey(key, path) }));
    }
    if (issue.code === "invalid_union") {
      // The branch that the author meant is one that got past the value's own type.
      const meant = issue.errors.find((branch) =>
        branch.every((i) => i.path.length > 0 || i.code === "unrecognized_keys"),
      );
      const hasOwnMessage = issue.message !== "Invalid input";
      const branch = meant ?? (hasOwnMessage ? undefined : issue.errors[0]);
      if (branch) return mistakesOf(branch, path);
    }
    if (issue.code === "invalid_value") return [{ path, message: `write one of: ${issue.values.join(", ")}` }];
    return [{ path, message: issue.code === "invalid_type" ? wrongType(issue, path) : issue.message }];
  });
}
