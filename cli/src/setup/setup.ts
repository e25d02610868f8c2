import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Config, type ConfigMistake, type ConfigSource, UsageError } from "@vigie/contracts";
import { type Clock, createLogger, type Env, type Logger, systemClock } from "@vigie/runtime";
import type { GlobalOptions } from "../program/action.ts";
import { followConfigFile } from "./config-file.ts";
import { type Deployment, deploymentOf, loadEnv } from "./environment.ts";
import { parseConfig } from "./parse-config.ts";

/** All that a command takes from outside. */
export interface Setup {
  /** As it was at start. */
  config: Config;
  currentConfig: ConfigSource;
  /** Absent when there is no file, and the defaults apply. */
  configPath?: string;
  /** The configuration's folder, which `.env`, `.vigie` and `file:` sources are relative to. */
  baseDir: string;
  dataDir: string;
  deployment: Deployment;
  env: Env;
  clock: Clock;
  log: Logger;
}

interface SetupOptions {
  logLevel?: string;
  processEnv?: Env;
  clock?: Clock;
  /** What this command needs of the configuration, beyond its being valid. */
  check?(config: Config, env: Env): Promise<ConfigMistake[]>;
}

const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"];

export async function loadSetup(
  options: GlobalOptions,
  { logLevel = "warn", processEnv = process.env, clock = systemClock, check }: SetupOptions = {},
): Promise<Setup> {
  const name =
    options.config ?? processEnv.VIGIE_CONFIG ?? ["vigie.yaml", "vigie.yml"].find((file) => existsSync(file));
  const configPath = name === undefined ? undefined : resolve(name);
  const baseDir = configPath ? dirname(configPath) : process.cwd();
  const env = await loadEnv(baseDir, processEnv);
  const level = env.LOG_LEVEL?.toLowerCase() ?? logLevel;
  if (!LOG_LEVELS.includes(level)) throw new UsageError(`LOG_LEVEL must be one of: ${LOG_LEVELS.join(", ")}`);
  const { config, current } =
    configPath && name
      ? await followConfigFile(configPath, name, check && ((config) => check(config, env)))
      : await defaults(env);
  return {
    config,
    currentConfig: current,
    configPath,
    baseDir,
    dataDir: env.VIGIE_DATA_DIR ? resolve(baseDir, env.VIGIE_DATA_DIR) : join(baseDir, ".vigie"),
    deployment: deploymentOf(env),
    env,
    clock,
    log: createLogger(level, env),
  };
}

/** With no file, the one setting that a first try on a local page needs comes from the environment. */
async function defaults(env: Env) {
  const allowPrivate = env.VIGIE_ALLOW_PRIVATE?.split(",").map((range) => range.trim());
  const config = await parseConfig(JSON.stringify({ fetch: { allowPrivate } }), "VIGIE_ALLOW_PRIVATE");
  return { config, current: async () => ({ config }) };
}
