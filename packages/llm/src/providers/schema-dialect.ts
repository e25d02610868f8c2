import type { ProviderConfig } from "@vigie/contracts";

type Schema = Record<string, unknown>;

export interface Adapted {
  schema: Schema;
  /** Parts that no rewriting makes acceptable. */
  problems: { path: string; message: string }[];
  /** What providers put limits on: the paths of optional properties and of unions, and three counts. */
  optional: string[];
  unions: string[];
  properties: number;
  enumValues: number;
  depth: number;
}

/** Not accepted everywhere. The model is told of them in words, and the answer is checked against them locally. */
const HINTS = (
  "format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems " +
  "uniqueItems contains minProperties maxProperties dependentRequired not if then else default examples"
).split(" ");

/** Past this many, nothing more is written out: references can multiply a small schema without end. */
export const MAX_PROPERTIES = 5000;

const isSchema = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const asSchema = (value: unknown): Schema => (isSchema(value) ? value : {});
const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const typeOf = (value: unknown) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

function merged(first: Schema, second: Schema): Schema {
  const properties = { ...asSchema(first.properties), ...asSchema(second.properties) };
  const required = [...asList(first.required), ...asList(second.required)];
  return { ...first, ...second, ...(Object.keys(properties).length > 0 && { properties, required }) };
}

/** A record's schema sits inside the envelope, so its references may start from any enclosing schema. */
function resolve(reference: string, scopes: Schema[]): Schema | undefined {
  if (!reference.startsWith("#")) return undefined;
  const steps = reference.split("/").slice(1);
  const follow = (node: unknown, step: string) => asSchema(node)[step.replaceAll("~1", "/").replaceAll("~0", "~")];
  return scopes.map((scope) => steps.reduce<unknown>(follow, scope)).find(isSchema);
}

function orNull(schema: Schema): Schema {
  if (schema.anyOf) {
    const branches = asList(schema.anyOf);
    const nullable = branches.some((branch) => asSchema(branch).type === "null");
    return nullable ? schema : { ...schema, anyOf: [...branches, { type: "null" }] };
  }
  const { description, ...rest } = schema;
  const plain = !rest.enum && rest.type !== "object" && rest.type !== "array" && rest.type !== "null";
  return plain ? { ...schema, type: [rest.type, "null"] } : { anyOf: [rest, { type: "null" }], description };
}

/**
 * Rewrites a JSON Schema in the subset that an API enforces. The result may allow more than the original, which is
 * safe because answers are validated locally. OpenAI's has no optional properties, so there they become nullable.
 */
export function adaptSchema(root: Schema, api: ProviderConfig["api"]): Adapted {
  const found: Omit<Adapted, "schema"> = {
    problems: [],
    optional: [],
    unions: [],
    properties: 0,
    enumValues: 0,
    depth: 0,
  };
  let visited = 0;
  const refuse = (path: string, message: string): Schema => {
    found.problems.push({ path, message });
    return { type: "string" };
  };

  /** Writes out `$ref` and `allOf`. `scopes` gains what was followed, so that a cycle is seen. */
  function flattened(node: Schema, path: string, scopes: Schema[]): Schema {
    const { $ref, allOf, ...own } = node;
    if (++visited > 4 * MAX_PROPERTIES)
      return visited > 4 * MAX_PROPERTIES + 1 ? { type: "string" } : refuse("", "is too large");
    const parts = asList(allOf).map(asSchema);
    if (typeof $ref === "string") {
      const target = resolve($ref, scopes);
      if (!target) return refuse(path, `refers to ${$ref}, which is not in the schema; write that part out`);
      if (scopes.includes(target)) return refuse(path, "contains itself; write it out to a fixed depth");
      parts.push(target);
    }
    const flat = parts.map((part) => {
      const inner = [...scopes, part];
      return { schema: flattened(part, path, inner), followed: inner.slice(scopes.length) };
    });
    scopes.push(...flat.flatMap(({ followed }) => followed));
    return [...flat.map(({ schema }) => schema), own].reduce(merged);
  }

  function adapt(written: unknown, path: string, outer: Schema[], depth: number): Schema {
    const scopes = [...outer, asSchema(written)];
    const node = flattened(asSchema(written), path, scopes);
    const hints = HINTS.filter((key) => key in node).map((key) => `${key}: ${JSON.stringify(node[key])}`);
    const words = [node.description ?? node.title, hints.length > 0 && `(${hints.join(", ")})`].filter(Boolean);
    const described = words.length > 0 ? { description: words.join(" ") } : {};

    const values = "const" in node ? [node.const] : Array.isArray(node.enum) ? node.enum : undefined;
    const implied = node.properties ? "object" : node.items ? "array" : [];
    const types = values ? [...new Set(values.map(typeOf))] : [node.type ?? implied].flat();
    const ofType = (type: unknown): Schema => {
      if (values) return { type, enum: values.filter((value) => typeOf(value) === type) };
      if (type === "object") return adaptObject(node, path, scopes, depth + 1);
      if (type !== "array") return { type };
      if (!isSchema(node.items) || node.prefixItems)
        return refuse(path, "needs one schema for all its entries, under items");
      return { type, items: adapt(node.items, `${path}[]`, scopes, depth) };
    };
    found.enumValues += values?.length ?? 0;
    // Beside a full description of the value, alternatives only narrow it, which local validation sees to.
    const alternatives = asList(node.anyOf ?? node.oneOf);
    const bare = types.length === 0 || (types.includes("object") && !node.properties);
    const branches =
      bare && alternatives.length > 0
        ? alternatives.map((branch) => adapt(branch, path, scopes, depth))
        : types.map(ofType);
    if (branches.length === 0) return refuse(path, "may be any value; give it a type");
    if (branches.length === 1) return { ...branches[0], ...described };
    found.unions.push(path);
    return { anyOf: branches, ...described };
  }

  function adaptObject(node: Schema, path: string, scopes: Schema[], depth: number): Schema {
    const entries = Object.entries(asSchema(node.properties));
    if (entries.length === 0 && node.additionalProperties !== false) {
      return refuse(path, "is an object with free keys; list its properties, or make it a list of names and values");
    }
    found.properties += entries.length;
    found.depth = Math.max(found.depth, depth);
    const required = new Set(asList(node.required));
    const properties = entries.map(([name, written]) => {
      const inner = path ? `${path}.${name}` : name;
      const schema = adapt(written, inner, scopes, depth);
      if (required.has(name)) return [name, schema] as const;
      found.optional.push(inner);
      return [name, api === "openai" ? orNull(schema) : schema] as const;
    });
    return {
      type: "object",
      properties: Object.fromEntries(properties),
      required: entries.map(([name]) => name).filter((name) => api === "openai" || required.has(name)),
      additionalProperties: false,
    };
  }

  const schema = adapt(root, "", [], 0);
  return { schema, ...found };
}
