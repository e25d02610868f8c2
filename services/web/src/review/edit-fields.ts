import { type Config, UsageError } from "@vigie/contracts";
import { eventOf, isEvent, parseLocal, type RecordData, type RecordView } from "@vigie/records";
import { addDays } from "@vigie/runtime";
import { z } from "zod";

export interface Field {
  name: string;
  label: string;
  /** A `moment` is a date and an optional time. `json` is for what a single input cannot hold. */
  kind: "text" | "long" | "moment" | "number" | "choice" | "json";
  choices?: unknown[];
  hint?: string;
}

/** What each input holds, by field. */
export type Texts = Record<string, string>;

const text = (name: string, label: string, hint?: string): Field => ({ name, label, kind: "text", hint });

const EVENT_FIELDS: Field[] = [
  text("title", "Title"),
  { name: "start", label: "Start", kind: "moment" },
  { name: "end", label: "End", kind: "moment" },
  text("venue", "Venue"),
  text("address", "Address"),
  text("town", "Town"),
  text("organiser", "Organiser"),
  text("price", "Price"),
  text("url", "Link"),
  { name: "description", label: "Description", kind: "long" },
  { name: "state", label: "State", kind: "choice", choices: ["cancelled", "postponed"] },
  text("rule", "Repeats", "such as FREQ=WEEKLY;BYDAY=WE"),
  text("exceptions", "Except", "such as 2027-03-24, 2027-04-07"),
  text("timezone", "Time zone"),
];

const propertySchema = z.object({ type: z.unknown().optional(), enum: z.array(z.unknown()).optional() }).catch({});
const propertiesSchema = z.record(z.string(), propertySchema).catch({});

function fieldOf(name: string, property: z.infer<typeof propertySchema>, value: unknown): Field {
  const [type = typeof (value ?? "")] = [property.type].flat().filter((each) => each && each !== "null");
  const choices =
    property.enum?.filter((choice) => choice !== null) ?? (type === "boolean" ? [true, false] : undefined);
  if (choices) return { name, label: name, kind: "choice", choices };
  if (type === "number" || type === "integer") return { name, label: name, kind: "number" };
  if (type !== "string") return { name, label: name, kind: "json", hint: "JSON" };
  return { name, label: name, kind: /\n|.{80}/.test(`${value}`) ? "long" : "text" };
}

/** By the task's schema; for a task that has left the configuration, by the record's own values. */
export function fieldsOf(record: RecordView, { tasks }: Config): Field[] {
  const task = tasks[record.task];
  const properties = propertiesSchema.parse(isEvent(record) ? task?.fields : task?.schema?.properties);
  const names = Object.keys({ ...properties, ...(!isEvent(record) && record.data) });
  const own = names.map((name) => fieldOf(name, properties[name] ?? {}, record.data[name]));
  return isEvent(record) ? [...EVENT_FIELDS, ...own] : own;
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : value === undefined || value === null ? "" : JSON.stringify(value);
}

/** As a browser sends them back: it drops the line ends of a one-line input, and doubles those of a text area. */
function asSent(kind: Field["kind"], text: string): string {
  return text.replace(/\r\n?|\n/g, kind === "text" ? "" : "\n").trim();
}

export function textsOf(record: RecordView, fields: Field[]): Texts {
  const { rule, exceptions } = (isEvent(record) && eventOf(record).recurrence) || {};
  const values: RecordData = isEvent(record)
    ? { ...record.data, rule, exceptions: exceptions?.join(", ") }
    : record.data;
  const written = ({ name, kind }: Field) =>
    kind === "json" ? (JSON.stringify(values[name]) ?? "") : textOf(values[name]);
  return Object.fromEntries(fields.map((field) => [field.name, asSent(field.kind, written(field))]));
}

/** Only what the moderator changed. The rest must stay free to follow the page. */
export function typedTexts(form: URLSearchParams, fields: Field[]): Texts {
  const typed = fields.flatMap(({ name, kind }) => {
    const [first, time] = form.getAll(`field.${name}`);
    const now = asSent(kind, time ? `${first}T${time}` : (first ?? ""));
    return first === undefined || now === asSent(kind, form.get(`was.${name}`) ?? "") ? [] : [[name, now]];
  });
  return Object.fromEntries(typed);
}

function valueFrom({ kind, label, choices }: Field, text: string): unknown {
  if (text === "") return null;
  if (kind === "choice") return choices?.find((choice) => textOf(choice) === text) ?? text;
  if (kind !== "json" && kind !== "number") return text;
  try {
    return kind === "number" ? z.coerce.number().parse(text) : JSON.parse(text);
  } catch {
    throw new UsageError(`${label} must be ${kind === "number" ? "a number" : 'JSON, such as ["one", "two"]'}.`);
  }
}

function exceptionFrom(text: string): string {
  const local = parseLocal(text);
  if (!local) throw new UsageError(`"${text.trim()}" is not a date; write exceptions as 2027-03-24, 2027-04-07.`);
  return local;
}

export function changesOf(record: RecordView, fields: Field[], typed: Texts): RecordData {
  const changed = fields.filter(({ name }) => Object.hasOwn(typed, name));
  const values = Object.fromEntries(changed.map((field) => [field.name, valueFrom(field, typed[field.name] ?? "")]));
  if (!isEvent(record)) return values;
  const { rule: _rule, exceptions: _exceptions, ...changes } = values;
  const { start = "", end = "", rule, exceptions = "" } = { ...textsOf(record, fields), ...typed };
  if (end.startsWith("T") && !Number.isNaN(Date.parse(start.slice(0, 10)))) {
    // A time alone is on the day of the start, or the morning after.
    changes.end = addDays(start.slice(0, 10), end > start.slice(10) ? 0 : 1) + end;
  }
  if ("rule" in typed || "exceptions" in typed) {
    const except = exceptions.split(/[,;]/).flatMap((date) => (date.trim() ? exceptionFrom(date) : []));
    const parts = Object.entries({ ...eventOf(record).recurrence, rule, exceptions: except });
    const kept = parts.filter(([, part]) => part?.length);
    changes.recurrence = kept.length > 0 ? Object.fromEntries(kept) : null;
  }
  return changes;
}
