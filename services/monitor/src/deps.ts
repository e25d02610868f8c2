import type { Bus } from "@vigie/bus";
import type { Config, ConfigSource } from "@vigie/contracts";
import type { Clock, Env, Logger } from "@vigie/runtime";
import type { Db } from "@vigie/store";

export interface MonitorDeps {
  db: Db;
  bus: Bus;
  clock: Clock;
  log: Logger;
  env: Env;
  config: ConfigSource;
}

/** What one decision is taken under. */
export interface Moment {
  config: Config;
  env: Env;
  now: Date;
}

export async function momentOf({ config, env, clock }: Pick<MonitorDeps, "config" | "env" | "clock">): Promise<Moment> {
  return { config: (await config()).config, env, now: clock() };
}
