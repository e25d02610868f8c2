import { type Config, type SourceConfig, sourceSchema, UsageError } from "@vigie/contracts";
import { checkSources } from "@vigie/fetcher";
import { exists, parseLocal, type RecordData, taskOf } from "@vigie/records";
import { parseDocument } from "yaml";
import { z } from "zod";

/** What a file of expected records says of its page. */
export interface Labels {
  /** Absent for a task that ignores the date. */
  today?: string;
  source: SourceConfig;
  records: RecordData[];
}

/** The ledger's name for this work. */
const SOURCE_KEY = "(eval)";

const DATE_FIX = "write a date such as 2027-03-14";
const localTime = z
  .string({ error: `${DATE_FIX}, or a local time such as 2027-03-14T20:30` })
  .transform((text) => parseLocal(text) ?? "")
  .refine(exists, `${DATE_FIX}, or a local time such as 2027-03-14T20:30`);
const text = z.union([z.string(), z.number().transform(String)], { error: "write text" });

const eventSchema = z.strictObject({
  title: text,
  start: localTime.optional(),
  end: localTime.optional(),
  occurs: z.array(localTime).min(1).optional(),
  skips: z.array(localTime).optional(),
  state: z.enum(["cancelled", "postponed"]).optional(),
  ...Object.fromEntries(
    ["venue", "address", "town", "organiser", "price", "url", "description", "timezone"].map((name) => [
      name,
      text.optional(),
    ]),
  ),
});
export type ExpectedEvent = z.infer<typeof eventSchema>;

const fileSchema = z.looseObject(
  {
    today: z.iso.date({ error: DATE_FIX }).optional(),
    records: z.array(z.record(z.string(), z.json()), { error: "list the expected records, or write [] for none" }),
  },
  { error: "write today and records, as in examples/eval" },
);
const SOURCE_KEYS = ["url", "task", "gate", "timezone", "defaults", "select", "ignore", "markup", "maxImages"];

/** Throws a `UsageError` that names the file and the part to change. */
export async function parseLabels(content: string, path: string, page: string, config: Config): Promise<Labels> {
  const mistake = (place: PropertyKey[], message: string) =>
    new UsageError([path, z.core.toDotPath(place), message].filter(Boolean).join(": "));
  function checked<Value>(schema: z.ZodType<Value>, value: unknown, place: PropertyKey[] = []): Value {
    const { data, error } = schema.safeParse(value);
    const [issue] = error?.issues ?? [];
    if (issue) throw mistake([...place, ...issue.path], issue.message);
    return data as Value;
  }
  function refuseUnknown(given: object, known: string[], place: PropertyKey[] = []) {
    const key = Object.keys(given).find((name) => !known.includes(name));
    if (key !== undefined) throw mistake([...place, key], `unknown key; the keys here are ${known.join(", ")}`);
  }

  const document = parseDocument(content);
  const [syntax] = document.errors;
  if (syntax) throw mistake([], syntax.message.replace(/:?\n[\s\S]*/, ""));
  const file = checked(fileSchema, document.toJS());
  refuseUnknown(file, ["today", "records", ...SOURCE_KEYS]);
  const { today, records, ...settings } = file;
  const url = `https://saved.example/${encodeURIComponent(page)}`;
  const source = checked(sourceSchema, { url, ...settings, key: SOURCE_KEY });
  const [selector] = await checkSources({ ...config, sources: [source] });
  if (selector) throw mistake(selector.path.slice(2), selector.message);
  if (source.task !== "events" && !Object.hasOwn(config.tasks, source.task))
    throw mistake(["task"], `no task is named "${source.task}"; define it under tasks in vigie.yaml`);
  const task = taskOf(config, source.task);
  if (task.usesDate && !today) throw mistake(["today"], "is missing; give the day on which the page was saved");

  function checkEvent(record: RecordData, place: PropertyKey[]): RecordData {
    const ownFields = Object.keys(task.config.fields ?? {});
    refuseUnknown(record, [...Object.keys(eventSchema.shape), ...ownFields], place);
    const event = checked(eventSchema.loose(), record, place);
    const last = event.occurs?.toSorted().at(-1) ?? event.end ?? event.start;
    if (!last || !(event.start ?? event.occurs))
      throw mistake(place, "give start, or occurs for an event that repeats");
    if (last < (today ?? "")) throw mistake(place, "it ended before today, so no reading keeps it; remove it");
    return event;
  }
  return {
    today,
    source,
    records: records.map((record, index) => {
      if (task.name === "events") return checkEvent(record, ["records", index]);
      refuseUnknown(record, Object.keys(task.recordSchema.properties ?? record), ["records", index]);
      return record;
    }),
  };
}
