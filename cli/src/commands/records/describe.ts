import { clip } from "@vigie/contracts";
import { eventOf, type FieldChange, isEvent, type RecordView } from "@vigie/records";

export function recordJson(record: RecordView) {
  const { id, status, task, source, url, data, version, needsReview, revision, editedFields, duplicateIds, links } =
    record;
  return {
    id,
    status,
    task,
    source,
    url,
    flags: record.flags.map((flag) => flag.message),
    flagCodes: record.flags.map((flag) => flag.code),
    data,
    needsReview,
    revision,
    editedFields,
    duplicateIds,
    links,
    evidence: record.evidence[0]?.quote,
    version,
    createdAt: record.createdAt,
  };
}
export type RecordJson = ReturnType<typeof recordJson>;

/** `2027-03-14 20:30` */
export function shortTime(time: string): string {
  return time.slice(0, 16).replace("T", " ");
}

export function whenOf(record: RecordView): string {
  if (!isEvent(record)) return "";
  const { start, recurrence } = eventOf(record);
  return recurrence ? `from ${shortTime(start)}` : shortTime(start);
}

export function recordRow(record: RecordView): string[] {
  const state = isEvent(record) && eventOf(record).state;
  const toCheck = [...(record.revision.length > 0 ? ["revision"] : []), ...record.flags.map((flag) => flag.code)];
  const title = `${clip(record.title, 60)}${state ? ` (${state})` : ""}`;
  return [record.id, record.status, whenOf(record), title, clip(record.source, 40), toCheck.join(", ")];
}

export function valueText(value: unknown): string {
  if (value === undefined) return "(none)";
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function changeText({ field, before, after }: FieldChange): string {
  return `${field}: ${valueText(before)} -> ${valueText(after)}`;
}
