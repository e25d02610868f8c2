import { describeError, redactor } from "@vigie/runtime";
import { plain, printError } from "./output.ts";

/** Prints what ended a command, and returns the exit status. */
export function reportError(error: unknown): number {
  const detailed = process.env.LOG_LEVEL === "debug" && error instanceof Error && error.stack;
  const lines = redactor(process.env)(detailed || describeError(error)).split("\n");
  printError(`vigie: ${lines.map(plain).join("\n")}`);
  return error instanceof Error && error.name === "UsageError" ? 2 : 1;
}
