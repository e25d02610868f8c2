export type Node = Record<string, unknown>;

export function isNode(value: unknown): value is Node {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function listOf(value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

/** The value at a path of keys, if every step is there. */
export function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((from, key) => (isNode(from) ? from[key] : undefined), value);
}

/** The first text of a value that may also be a number, a list or `{ "@value": … }`. */
export function stringOf(value: unknown): string | undefined {
  for (const item of listOf(value)) {
    const held = isNode(item) ? item["@value"] : item;
    if (typeof held === "number" || (typeof held === "string" && held.trim() !== "")) return String(held).trim();
  }
  return undefined;
}

/** Visits every object in a JSON value, except those inside one for which `visit` returns false. */
export function eachNode(root: unknown, visit: (node: Node) => boolean): void {
  const waiting = [root];
  while (waiting.length > 0) {
    const value = waiting.pop();
    if (typeof value !== "object" || value === null || (isNode(value) && !visit(value))) continue;
    for (const child of Object.values(value)) waiting.push(child);
  }
}
