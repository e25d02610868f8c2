import { clip, type TaskConfig } from "@vigie/contracts";
import { same } from "../data.ts";
import type { RawRecord, Task } from "../types.ts";
import { validatorOf } from "./validator.ts";

const HOW_MANY = {
  one: "Give exactly one record for each document, unless a stated condition rules the document out.",
  many: "Give one record for each item in a document, and an empty list when it has none.",
};

export function customTask(name: string, config: TaskConfig): Task {
  const recordSchema = { type: "object", ...config.schema };
  const check = validatorOf(recordSchema);
  return {
    name,
    config,
    instructions: [config.instructions, HOW_MANY[config.records]].filter(Boolean).join("\n\n"),
    recordSchema,
    usesDate: config.usesDate,
    validate(answers) {
      const records: RawRecord[] = [];
      const dropped: string[] = [];
      for (const given of answers) {
        const checked = check(given);
        if ("value" in checked) records.push(checked.value as RawRecord);
        else dropped.push(`a record that breaks the schema (${checked.problem}): ${clip(JSON.stringify(given), 160)}`);
      }
      if (records.length === 0 && dropped[0]) return { problem: `the answer held only ${dropped[0]}` };
      if (config.records === "many") return { records, dropped };
      if (records.every((record) => same(record, records[0]))) return { records: records.slice(0, 1), dropped };
      return { problem: `the answer held ${records.length} records where the task takes one` };
    },
  };
}
