import { configSchema } from "@vigie/contracts";
import { z } from "zod";

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What a user may type, for editors. Zod describes only the long form of a value that also has a short one. */
export function configJsonSchema(): JsonSchema {
  return z.toJSONSchema(configSchema, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema, path }) {
      // The default zone is this machine's, which an editor elsewhere should not suggest.
      if (path.at(-1) === "timezone") delete jsonSchema.default;
      const { def } = zodSchema._zod;
      if (def.type !== "pipe" || def.in._zod.def.type !== "transform") return;
      const { description, default: byDefault, ...longForm } = jsonSchema;
      for (const key of Object.keys(longForm)) delete jsonSchema[key];
      const shortForm = longForm.type === "array" ? [longForm.items].flat()[0] : { type: "string" as const };
      jsonSchema.anyOf = [longForm, ...(typeof shortForm === "object" ? [shortForm] : [])];
    },
  });
}
