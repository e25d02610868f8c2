import type { Config, ConfigSource } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import type { ConfigCheck } from "./check-config.ts";
import { parseConfig } from "./parse-config.ts";
import { readTextFile } from "./text-file.ts";

/**
 * Reads a configuration, and again at each call of `current`. A mistake is thrown the first time only: after that
 * the last good configuration stands, so that a slip in an edit does not stop the schedule.
 */
export async function followConfigFile(
  path: string,
  name: string,
  also?: ConfigCheck,
): Promise<{ config: Config; current: ConfigSource }> {
  let goodText = await readTextFile(path);
  let config = await parseConfig(goodText, name, also);
  const current: ConfigSource = async () => {
    try {
      const text = await readTextFile(path);
      if (text !== goodText) [config, goodText] = [await parseConfig(text, name, also), text];
      return { config };
    } catch (error) {
      return { config, problem: describeError(error) };
    }
  };
  return { config, current };
}
