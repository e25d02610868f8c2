import type { FieldChange, Patch, RecordData } from "./record.ts";

export function isObject(value: unknown): value is RecordData {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Equal as stored JSON: the order of keys and undefined values make no difference. */
export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => same(item, b[at]));
  if (!isObject(a) || !isObject(b)) return false;
  for (const key in a) if (!same(a[key], b[key])) return false;
  for (const key in b) if (b[key] !== undefined && a[key] === undefined) return false;
  return true;
}

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || value === "";
}

export function patched<Data extends RecordData>(data: Data, patch: Patch): Data {
  const entries = Object.entries({ ...data, ...patch });
  return Object.fromEntries(entries.filter(([, value]) => value !== null && value !== undefined)) as Data;
}

export function changesBetween(before: RecordData, after: RecordData): FieldChange[] {
  return Object.keys({ ...before, ...after })
    .filter((field) => !same(before[field], after[field]))
    .map((field) => ({ field, before: before[field], after: after[field] }));
}

export function patchBetween(before: RecordData, after: RecordData): Patch {
  return Object.fromEntries(changesBetween(before, after).map((change) => [change.field, change.after ?? null]));
}

export function isEmpty(patch: Patch): boolean {
  return Object.keys(patch).length === 0;
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}
