import { type Config, eventDataSchema, isTimeZone } from "@vigie/contracts";
import { isBlank, isObject, patched, same } from "../data.ts";
import { exists, parseLocal } from "../dates/local-time.ts";
import { endFor } from "../dates/occurrences.ts";
import { ruleProblem } from "../dates/rule.ts";
import { checkTimes, webAddress } from "../reading/entry.ts";
import { type EventFields, eventOf, isEvent, type Patch, type RecordData, type RecordState } from "../record.ts";
import { validatorOf } from "../tasks/validator.ts";

type Checked = { patch: Patch } | { problem: string };

const EVENT_FIELDS = Object.keys(eventDataSchema.shape).filter((field) => field !== "allDay");
const MAX_EDIT_LENGTH = 20_000;

function eventProblem(event: EventFields, patch: Patch): string | undefined {
  if (!event.title || !event.start || !event.timezone) return "an event needs its title, start and timezone";
  for (const field of ["start", "end"] as const) {
    if (patch[field] && !exists(`${patch[field]}`))
      return `${field}: write a date that exists, as 2027-03-14 or 2027-03-14T20:30`;
  }
  const [issue] = eventDataSchema.safeParse(event).error?.issues ?? [];
  if (issue) return `${issue.path.join(".")}: ${issue.message}`;
  if (!isTimeZone(event.timezone)) return "timezone: use an IANA zone name, such as Europe/Zurich";
  if (patch.url && webAddress(`${patch.url}`) === undefined) return "url: write a full address, starting with https://";
  if (patch.end && checkTimes(event).flag) return "end: it is before the start";
  const rule = "recurrence" in patch && exists(event.start) && event.recurrence?.rule;
  const problem = rule && ruleProblem(rule, event.start, event.timezone);
  return problem ? `recurrence: the rule cannot be used (${problem})` : undefined;
}

function checkEventEdit(before: EventFields, patch: Patch): Checked {
  const { start } = patch;
  // An event that is moved keeps its length.
  if (typeof start === "string" && exists(start) && exists(before.start) && before.end && !("end" in patch)) {
    patch.end = endFor(before, start);
  }
  const event = patched(before, patch);
  const problem = eventProblem(event, patch);
  if (problem) return { problem };
  if (patch.end) patch.end = checkTimes(event).end ?? null;
  if (patch.url) patch.url = webAddress(`${patch.url}`);
  return { patch };
}

/** The fields that an edit really changes, or what is wrong with it. */
export function checkEdit(record: RecordState, changes: RecordData, { tasks }: Pick<Config, "tasks">): Checked {
  const { fields = {}, schema } = tasks[record.task] ?? {};
  const own = isEvent(record) ? fields : isObject(schema?.properties) ? schema.properties : record.data;
  const editable = [...(isEvent(record) ? EVENT_FIELDS : []), ...Object.keys(own)];
  if (JSON.stringify(changes).length > MAX_EDIT_LENGTH)
    return { problem: `an edit takes at most ${MAX_EDIT_LENGTH} characters` };
  const patch: Patch = {};
  for (const [field, given] of Object.entries(changes)) {
    const trimmed = typeof given === "string" ? given.trim() : given;
    const isTime = isEvent(record) && (field === "start" || field === "end") && typeof trimmed === "string";
    const value = isBlank(trimmed) ? null : isTime ? (parseLocal(trimmed) ?? trimmed) : trimmed;
    if (same(record.data[field] ?? null, value)) continue;
    if (!editable.includes(field))
      return { problem: `there is no field "${field}"; choose among ${editable.join(", ")}` };
    patch[field] = value;
  }
  const ownSchema = isEvent(record) ? { type: "object", properties: fields } : schema && { type: "object", ...schema };
  // Only what was edited is judged, so that a record made under an older schema can still be corrected.
  for (const field of Object.keys(patch).filter((name) => ownSchema && Object.hasOwn(own, name))) {
    const required = [schema?.required].flat().includes(field) ? [field] : [];
    const checked = validatorOf({ ...ownSchema, required })(patched({}, { [field]: patch[field] }));
    if ("problem" in checked) return checked;
    patch[field] = (checked.value as RecordData)[field] ?? null;
  }
  return isEvent(record) ? checkEventEdit(eventOf(record), patch) : { patch };
}
