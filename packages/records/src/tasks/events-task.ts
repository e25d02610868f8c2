import { clip, type TaskConfig } from "@vigie/contracts";
import { isBlank, isObject } from "../data.ts";
import { parseLocal } from "../dates/local-time.ts";
import { EVENTS } from "../record.ts";
import type { RawRecord, Task } from "../types.ts";
import { EVENTS_INSTRUCTIONS } from "./events-instructions.ts";
import { validatorOf } from "./validator.ts";

/** An event as `validate` leaves it. */
export type RawEvent = RawRecord & {
  title: string;
  start: string;
  evidence: string;
  state?: "cancelled" | "postponed";
  except?: string[];
} & Partial<Record<keyof typeof MAX_LENGTHS | "end" | "movedFrom", string>>;

const MAX_LENGTHS = {
  title: 300,
  evidence: 600,
  venue: 300,
  address: 300,
  town: 100,
  organiser: 200,
  price: 200,
  url: 2000,
  description: 1000,
  timezone: 60,
  rule: 300,
  exceptNote: 200,
};

const text = { type: "string" };
/** The instructions explain the fields, so the schema does not pay for saying it again. */
const PROPERTIES = {
  title: text,
  start: text,
  evidence: text,
  end: text,
  venue: text,
  address: text,
  town: text,
  organiser: text,
  price: text,
  url: text,
  description: text,
  state: { type: "string", enum: ["cancelled", "postponed"] },
  movedFrom: text,
  rule: text,
  except: { type: "array", items: text },
  exceptNote: text,
  timezone: text,
};

export const BUILT_IN_FIELDS = [...Object.keys(PROPERTIES), "allDay", "recurrence", "uid"];

const localOf = (value: unknown) => (typeof value === "string" ? parseLocal(value) : undefined);

function builtInFields(given: RawRecord): RawRecord {
  const event: RawRecord = { evidence: "" };
  for (const [name, maxLength] of Object.entries(MAX_LENGTHS)) {
    const value = given[name];
    if (typeof value !== "string" && typeof value !== "number") continue;
    const cleaned = `${value}`.replace(name === "evidence" ? /[^\S\n]+|\0/g : /[\s\0]+/g, " ").trim();
    if (cleaned) event[name] = clip(cleaned, maxLength);
  }
  const start = localOf(given.start);
  const endTime = typeof given.end === "string" && /^\d\d?:\d\d/.test(given.end);
  const end = localOf(endTime ? `${start?.slice(0, 10)}T${given.end}` : given.end);
  const except = [given.except].flat().flatMap((date) => localOf(date) ?? []);
  const undated = [given.except].flat().filter((date) => typeof date === "string" && date !== "" && !localOf(date));
  const state = /^(?:(cancell?ed)|postponed)$/i.exec(`${given.state}`.trim());
  const movedFrom = localOf(given.movedFrom);
  return {
    ...(undated.length > 0 && { exceptNote: clip(undated.join(", "), MAX_LENGTHS.exceptNote) }),
    ...event,
    ...(start && { start }),
    ...(end && { end }),
    ...(movedFrom && { movedFrom }),
    ...(except.length > 0 && { except }),
    ...(state && { state: state[1] ? "cancelled" : "postponed" }),
  };
}

export function eventsTask(config: TaskConfig): Task {
  const fields = Object.entries(config.fields ?? {}).map(([name, schema]) => ({ name, check: validatorOf(schema) }));
  return {
    name: EVENTS,
    config,
    instructions: [EVENTS_INSTRUCTIONS, config.instructions].filter(Boolean).join("\n\n"),
    recordSchema: {
      type: "object",
      required: ["title", "start", "evidence"],
      properties: { ...PROPERTIES, ...config.fields },
      additionalProperties: false,
    },
    usesDate: true,
    validate(answers) {
      const records: RawRecord[] = [];
      const dropped: string[] = [];
      for (const given of answers) {
        const event = isObject(given) ? builtInFields(given) : {};
        if (!isObject(given) || !event.title || !event.start) {
          dropped.push(
            `a record with no ${event.title ? "readable start" : "title"}: ${clip(JSON.stringify(given), 160)}`,
          );
          continue;
        }
        for (const { name, check } of fields.filter((field) => !isBlank(given[field.name]))) {
          const checked = check(given[name]);
          if ("value" in checked) event[name] = checked.value;
          else dropped.push(`the ${name} of "${event.title}": ${checked.problem}`);
        }
        records.push(event);
      }
      return records.length === 0 && dropped[0]
        ? { problem: `the answer held only ${dropped[0]}` }
        : { records, dropped };
    },
  };
}
