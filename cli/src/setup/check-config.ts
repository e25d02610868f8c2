import type { Config, ConfigMistake } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { Cron } from "croner";

function checkSchedule({ schedule, timezone }: Config): ConfigMistake[] {
  if (schedule === undefined) return [];
  const mistake = (why: string) => [{ path: ["schedule"], message: `${why}; "0 11 * * *" means every day at 11:00` }];
  try {
    return new Cron(schedule, { timezone }).nextRun() ? [] : mistake("this time never comes");
  } catch (error) {
    return mistake(`not a cron expression (${describeError(error)})`);
  }
}

/** The mistakes that take more than the schema to see. */
export async function checkConfig(config: Config): Promise<ConfigMistake[]> {
  return checkSchedule(config);
}
