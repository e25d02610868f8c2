import type { Bus } from "@vigie/bus";
import type { ConfigSource } from "@vigie/contracts";
import type { Clock, Logger } from "@vigie/runtime";
import type { Db } from "@vigie/store";

export interface ServiceDeps {
  db: Db;
  bus: Bus;
  clock: Clock;
  log: Logger;
  config: ConfigSource;
}
