import { clip, type Recurrence, recurrenceSchema } from "@vigie/contracts";
import { type ImportedEvent, ruleParts, writeRule } from "@vigie/records";
import { eventLink, filled } from "../../calendar/event-values.ts";
import { normalRule } from "../../calendar/rule.ts";
import { zoneByHint, zoneByName } from "../../calendar/zone-names.ts";
import type { DateOrder } from "../../markup/read-date.ts";
import { columnKey } from "../table.ts";
import type { ColumnMap, Part } from "./columns.ts";
import { rowTimes } from "./row-times.ts";

export interface RowContext {
  columns: ColumnMap;
  order: DateOrder;
  zone: string;
  /** The JSON Schema of each of the owner's own fields. */
  fields: Record<string, Record<string, unknown>>;
}

/** What the words of a status or state column mean. */
const STANDINGS: [RegExp, Pick<ImportedEvent, "status" | "state">][] = [
  [/^(published?|public|approved|confirmed|scheduled|active|publiee?|confirmee?|veroffentlicht|bestatigt|)$/, {}],
  [/^(pending|draft|tentative|brouillon|enattente|provisoire|entwurf|ausstehend)$/, { status: "pending" }],
  [/^(rejected|trash|rejetee?|refusee?|abgelehnt)$/, { status: "rejected" }],
  [/^(cancell?ed|annulee?|abgesagt)$/, { state: "cancelled" }],
  [/^(postponed|reportee?|verschoben)$/, { state: "postponed" }],
];

export const isYes = (text = ""): boolean => /^(true|yes|y|1|x|oui|vrai|ja|wahr)$/i.test(text);

export function cellsOf(row: Map<string, string>, { parts }: ColumnMap, part: Part): string[] {
  return (parts.get(part) ?? []).map((column) => row.get(column) ?? "");
}

/** Throws, with the cause and the fix, when the row is not an event. */
export function rowEvent(row: Map<string, string>, { columns, order, zone: home, fields }: RowContext): ImportedEvent {
  const all = (part: Part) => cellsOf(row, columns, part);
  const cell = (part: Part) => all(part)[0] || undefined;
  const title = cell("title")?.replace(/[\s\p{Cc}]+/gu, " ");
  if (!title) throw new Error("it has no title");
  const zone = zoneOf(cell("timezone"), home);
  const times = rowTimes({ start: all("start"), end: all("end"), allDay: isYes(cell("allDay")) }, order, zone);
  const own = columns.fields.flatMap(([field, column]) => {
    const text = row.get(column);
    return text ? [[field, fieldValue(text, fields[field] ?? {}, column)] as const] : [];
  });
  return filled({
    uid: cell("uid"),
    title,
    ...times,
    timezone: times.timezone ?? zone,
    venue: cell("venue"),
    address: cell("address"),
    town: cell("town"),
    organiser: cell("organiser"),
    price: cell("price"),
    url: linkOf(cell("url")),
    description: cell("description"),
    recurrence: recurrenceOf(cell("recurrence"), times.start, times.timezone ?? zone),
    ...standingOf(cell("status")),
    ...standingOf(cell("state")),
    fields: own.length > 0 ? Object.fromEntries(own) : undefined,
  });
}

function zoneOf(name: string | undefined, home: string): string {
  const zone = name === undefined ? home : (zoneByName(name, home) ?? zoneByHint(name));
  if (!zone) throw new Error(`"${clip(name ?? "", 40)}" is not a time zone; write one such as Europe/Zurich`);
  return zone;
}

function linkOf(text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  const link = eventLink(/^[\w-]+(\.[\w-]+)+(\/|$)/.test(text) ? `https://${text}` : text);
  if (!link) throw new Error(`"${clip(text, 40)}" is not a web address; correct it, or empty the cell`);
  return link;
}

function standingOf(word = "") {
  const standing = STANDINGS.find(([pattern]) => pattern.test(columnKey(word)))?.[1];
  if (standing) return standing;
  throw new Error(
    `the status "${clip(word, 40)}" is unknown; write published, pending, rejected, cancelled or postponed`,
  );
}

function recurrenceOf(text: string | undefined, start: string, zone: string): Recurrence | undefined {
  if (text === undefined) return undefined;
  const written = recurrenceSchema.safeParse(text.startsWith("{") ? JSON.parse(text) : { rule: text }).data;
  if (!written || (written.rule !== undefined && !/FREQ=/i.test(written.rule))) {
    throw new Error(`"${clip(text, 40)}" is not a recurrence; write a rule such as FREQ=WEEKLY;BYDAY=WE`);
  }
  const zones = { home: zone, likely: () => [zone], named: () => zone };
  const rule = written.rule && writeRule(normalRule(ruleParts(written.rule), { start, zone }, zones));
  // Vigie's own export is kept to the letter, so that reading it back changes nothing.
  return text.startsWith("{") ? written : { rule };
}

function fieldValue(text: string, schema: Record<string, unknown>, column: string): unknown {
  const choices = Array.isArray(schema.enum) ? schema.enum : undefined;
  const choice = choices?.find((one) => columnKey(String(one)) === columnKey(text));
  if (choices && choice === undefined) throw new Error(`its "${column}" must be one of: ${choices.join(", ")}`);
  if (choices) return choice;
  if (schema.type === "boolean") return isYes(text);
  if (schema.type === "array" && !text.startsWith("[")) return text.split(/[,;]/).map((item) => item.trim());
  if (!["number", "integer", "array", "object"].includes(String(schema.type))) return text;
  try {
    return JSON.parse(text.replace(/^(-?\d+),(\d\d?)$/, "$1.$2"));
  } catch {
    throw new Error(`its "${column}" must be of type ${schema.type}`);
  }
}
