import { z } from "zod";
import { tidy } from "./tidy.ts";

export type Validator = (value: unknown) => { value: unknown } | { problem: string };

/** Throws when the schema is not one that can be checked. */
export function validatorOf(schema: Record<string, unknown>): Validator {
  const parser = z.fromJSONSchema(schema);
  return (given) => {
    const value = tidy(given, schema, schema);
    const [issue] = parser.safeParse(value).error?.issues ?? [];
    if (!issue) return { value };
    return { problem: issue.path.length > 0 ? `${issue.path.join(".")}: ${issue.message}` : issue.message };
  };
}
