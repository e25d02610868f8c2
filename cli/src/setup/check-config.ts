import type { Config, ConfigMistake } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { Cron } from "croner";

export type ConfigCheck = (config: Config) => Promise<ConfigMistake[]>;

function checkSchedule({ schedule, timezone }: Config): ConfigMistake[] {
  if (schedule === undefined) return [];
  const mistake = (why: string) => [{ path: ["schedule"], message: `${why}; "0 11 * * *" means every day at 11:00` }];
  try {
    return new Cron(schedule, { timezone }).nextRun() ? [] : mistake("this time never comes");
  } catch (error) {
    return mistake(`not a cron expression (${describeError(error)})`);
  }
}

async function checkTaskSchemas(config: Config): Promise<ConfigMistake[]> {
  const names = Object.keys(config.tasks);
  if (names.length === 0 && config.sources.every(({ defaults }) => Object.keys(defaults).length === 0)) return [];
  const { checkTasks, taskOf } = await import("@vigie/records");
  const mistakes = checkTasks(config);
  if (mistakes.length > 0) return mistakes;
  const [{ answerSchema }, { schemaProblems }] = await Promise.all([import("@vigie/extractor"), import("@vigie/llm")]);
  return names.flatMap((name) => {
    const path = ["tasks", name, name === "events" ? "fields" : "schema"];
    return schemaProblems(config.providers, answerSchema(taskOf(config, name))).map((message) => ({ path, message }));
  });
}

async function checkBatchApi({ tasks, providers }: Config): Promise<ConfigMistake[]> {
  const names = Object.keys(tasks).filter((name) => tasks[name]?.batchApi);
  // Both providers that the environment may supply have one.
  if (names.length === 0 || providers.length === 0) return [];
  if (providers.some((await import("@vigie/llm")).hasBatchApi)) return [];
  const message = "none of the providers has a Batch API; add anthropic or openai to providers, or remove this key";
  return names.map((name) => ({ path: ["tasks", name, "batchApi"], message }));
}

async function checkSelectors(config: Config): Promise<ConfigMistake[]> {
  if (!config.sources.some(({ select, ignore }) => select || ignore)) return [];
  return (await import("@vigie/fetcher")).checkSources(config);
}

/** The mistakes that take more than the schema to see. A checker is loaded only when it has something to check. */
export async function checkConfig(config: Config): Promise<ConfigMistake[]> {
  return [
    ...checkSchedule(config),
    ...(await checkTaskSchemas(config)),
    ...(await checkBatchApi(config)),
    ...(await checkSelectors(config)),
  ];
}
