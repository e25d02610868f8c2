import type { Bus } from "@vigie/bus";
import type { ConfigSource } from "@vigie/contracts";
import type { Clock, Env, Logger } from "@vigie/runtime";
import type { Db } from "@vigie/store";

export interface ExtractorDeps {
  db: Db;
  bus: Bus;
  clock: Clock;
  log: Logger;
  env: Env;
  config: ConfigSource;
}
