import { readFile } from "node:fs/promises";
import { UsageError } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";

/** A file that a user wrote, less any byte-order mark. */
export async function readTextFile(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(error.code === "ENOENT" ? `${path} does not exist` : `${path}: ${describeError(error)}`);
  });
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(`${path} is not UTF-8 text; save it again with the encoding UTF-8`);
  }
}
