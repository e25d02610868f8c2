import { type Config, type ConfigMistake, eventDataSchema, type TaskConfig } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { isObject } from "../data.ts";
import { EVENTS } from "../record.ts";
import { BUILT_IN_FIELDS } from "./events-task.ts";
import { validatorOf } from "./validator.ts";

type Path = PropertyKey[];

const DEFAULTABLE = ["venue", "address", "town", "organiser", "price", "url", "description"] as const;
const DESCRIBES_A_VALUE = ["type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf"];

/** Slips that JSON Schema allows, and that would make a check pass everything or nothing. */
function slips(schema: unknown, path: Path): ConfigMistake[] {
  if (!isObject(schema) || !DESCRIBES_A_VALUE.some((keyword) => keyword in schema)) {
    return [{ path, message: "say what it holds, such as { type: string } or { enum: [a, b] }" }];
  }
  const { properties = {}, required = [], items } = schema;
  if (!isObject(properties))
    return [{ path: [...path, "properties"], message: "write name: { type: string } for each" }];
  if (!Array.isArray(required)) return [{ path: [...path, "required"], message: "write a list of names: [a, b]" }];
  if ("enum" in schema && !(Array.isArray(schema.enum) && schema.enum.length > 0)) {
    return [{ path: [...path, "enum"], message: "write a list of the allowed values: [a, b]" }];
  }
  return [
    ...required
      .filter((name) => !Object.hasOwn(properties, name))
      .map((name) => ({ path: [...path, "required"], message: `"${name}" is not under properties; add or remove it` })),
    ...Object.entries(properties).flatMap(([name, inner]) => slips(inner, [...path, "properties", name])),
    ...(items === undefined ? [] : slips(items, [...path, "items"])),
  ];
}

function checkSchema(schema: Record<string, unknown>, path: Path): ConfigMistake[] {
  const mistakes = slips(schema, path);
  if (mistakes.length > 0) return mistakes;
  try {
    validatorOf(schema);
    return [];
  } catch (error) {
    return [{ path, message: `answers cannot be checked against this schema: ${describeError(error)}` }];
  }
}

function checkEvents(task: TaskConfig, path: Path): ConfigMistake[] {
  const fixed = [task.schema && "schema", task.identity && "identity", task.records === "one" && "records"];
  return [
    ...fixed.flatMap((key) =>
      key ? [{ path: [...path, key], message: "the events task has its own; add fields, or name another task" }] : [],
    ),
    ...Object.entries(task.fields ?? {}).flatMap(([name, schema]) =>
      BUILT_IN_FIELDS.includes(name)
        ? [{ path: [...path, "fields", name], message: "events already have this field; choose another name" }]
        : checkSchema(schema, [...path, "fields", name]),
    ),
  ];
}

function checkCustom({ schema, fields, instructions, identity = [] }: TaskConfig, path: Path): ConfigMistake[] {
  if (fields) return [{ path: [...path, "fields"], message: "only events takes fields; use schema.properties" }];
  if (!instructions?.trim()) return [{ path, message: "add instructions, which tell the model what to extract" }];
  const properties = schema?.properties;
  if (!schema || (schema.type ?? "object") !== "object" || !isObject(properties)) {
    const message = "describe one record: schema: { type: object, properties: { name: { type: string } } }";
    return [{ path: schema ? [...path, "schema"] : path, message }];
  }
  return [
    ...checkSchema({ type: "object", ...schema }, [...path, "schema"]),
    ...identity
      .filter((name) => !Object.hasOwn(properties, name))
      .map((name) => ({
        path: [...path, "identity"],
        message: `"${name}" is not in the schema; choose among ${Object.keys(properties).join(", ")}`,
      })),
  ];
}

function checkDefaults({ tasks, sources }: Config): ConfigMistake[] {
  return sources.flatMap(({ task, defaults }, index) =>
    Object.entries(defaults).flatMap(([name, value]) => {
      const path = ["sources", index, "defaults", name];
      const builtIn = task === EVENTS ? DEFAULTABLE : [];
      const field = builtIn.find((known) => known === name);
      if (field) {
        return eventDataSchema.shape[field].safeParse(value).success
          ? []
          : [{ path, message: "write a text, in quotes" }];
      }
      const { fields, schema } = tasks[task] ?? {};
      const own = (fields ?? schema?.properties ?? {}) as Record<string, unknown>;
      if (!Object.hasOwn(own, name)) {
        return [{ path, message: `no such field; choose among ${[...builtIn, ...Object.keys(own)].join(", ")}` }];
      }
      const checked = validatorOf({ $defs: schema?.$defs, ...(own[name] as object) })(value);
      return "problem" in checked ? [{ path, message: checked.problem }] : [];
    }),
  );
}

export function checkTasks(config: Config): ConfigMistake[] {
  const mistakes = Object.entries(config.tasks).flatMap(([name, task]) =>
    (name === EVENTS ? checkEvents : checkCustom)(task, ["tasks", name]),
  );
  return mistakes.length > 0 ? mistakes : checkDefaults(config);
}
