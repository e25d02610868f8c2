import { isObject } from "../data.ts";

type Schema = Record<string, unknown>;

/** The schema itself and those it offers as alternatives or refers to. */
function branches(schema: unknown, root: Schema, depth = 0): Schema[] {
  if (!isObject(schema) || depth > 8) return [];
  const referred =
    typeof schema.$ref === "string"
      ? schema.$ref
          .split("/")
          .slice(1)
          .reduce<unknown>((at, name) => (isObject(at) ? at[name] : undefined), root)
      : undefined;
  const others = [referred, schema.anyOf, schema.oneOf, schema.allOf].flat();
  return [schema, ...others.flatMap((other) => branches(other, root, depth + 1))];
}

/**
 * Undoes what providers do to a valid answer: null for an absent field, another letter case in an enum, a field that
 * nobody asked for. It judges nothing; validation follows.
 */
export function tidy(value: unknown, schema: unknown, root: Schema): unknown {
  const options = branches(schema, root);
  if (typeof value === "string") {
    const allowed = options.flatMap((option) => [option.enum, option.const].flat());
    if (allowed.includes(value)) return value;
    const lower = value.trim().toLowerCase();
    return allowed.find((item) => typeof item === "string" && item.toLowerCase() === lower) ?? value;
  }
  if (Array.isArray(value)) {
    const items = { anyOf: options.map((option) => option.items) };
    return value.map((item) => tidy(item, items, root));
  }
  if (!isObject(value)) return value;
  const shapes = options.flatMap((option) => (isObject(option.properties) ? [option.properties] : []));
  const isOpen = shapes.length === 0 || options.some((option) => option.additionalProperties);
  const required = options.flatMap((option) => option.required);
  const entries = Object.entries(value).flatMap(([name, item]) => {
    const known = shapes.filter((shape) => Object.hasOwn(shape, name)).map((shape) => shape[name]);
    if ((item === null && !required.includes(name)) || (known.length === 0 && !isOpen)) return [];
    return [[name, tidy(item, { anyOf: known }, root)]];
  });
  return Object.fromEntries(entries);
}
