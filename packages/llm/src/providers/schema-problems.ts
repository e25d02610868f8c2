import { addTo, clip, type ProviderConfig } from "@vigie/contracts";
import { implicitProviders, withDefaults } from "./provider.ts";
import { type Adapted, adaptSchema, MAX_PROPERTIES } from "./schema-dialect.ts";

/** Users write the record's schema, not the envelope around it. */
const withinRecord = (path: string) => path.replace(/^documents\[\]\.records\[\]\.?/, "");

function overLimits(adapted: Adapted, api: ProviderConfig["api"]): string[] {
  const listed = (paths: string[]) => clip(paths.map(withinRecord).join(", "), 300);
  const { optional, unions, properties, enumValues, depth } = adapted;
  const limits: [count: number, most: number, what: string, fix: string][] =
    api === "anthropic"
      ? [
          [optional.length, 24, "optional properties", `remove some, or list them under required: ${listed(optional)}`],
          [unions.length, 16, "properties of several types or nullable", `give some one type: ${listed(unions)}`],
        ]
      : [
          [properties, MAX_PROPERTIES, "properties", "remove some"],
          [enumValues, 1000, "enum values", "make the longest enum a plain string"],
          [depth, 10, "levels of objects, the answer's own two included", "flatten the deepest"],
        ];
  return limits
    .filter(([count, most]) => count > most)
    .map(([count, most, what, fix]) => `it has ${count} ${what}, and the most is ${most}; ${fix}`);
}

/**
 * What the providers cannot accept in the schema of an answer, each naming the part to change. With none listed,
 * it is checked for both that the environment may supply.
 */
export function schemaProblems(providers: readonly ProviderConfig[], schema: Record<string, unknown>): string[] {
  const refusers = new Map<string, string[]>();
  for (const { name, api, structuredOutput } of (providers.length > 0 ? providers : implicitProviders).map(
    withDefaults,
  )) {
    if (structuredOutput === "json_object") continue;
    const adapted = adaptSchema(schema, api);
    const parts = adapted.problems.map(({ path, message }) => `${withinRecord(path) || "the record"} ${message}`);
    for (const problem of new Set([...parts.slice(0, 10), ...overLimits(adapted, api)])) {
      addTo(refusers, problem, name);
    }
  }
  return [...refusers].map(([problem, names]) => `${names.join(" and ")} cannot accept this schema: ${problem}`);
}
