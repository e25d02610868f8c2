import type { ConfigSource } from "@vigie/contracts";
import type { Env } from "@vigie/runtime";
import type { Bus } from "./bus.ts";
import type { BusDeps } from "./deliver.ts";

/** What the command gives to each service that consumes events. */
export interface ServiceDeps extends BusDeps {
  bus: Bus;
  env: Env;
  config: ConfigSource;
}
