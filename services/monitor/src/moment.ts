import type { ServiceDeps } from "@vigie/bus";
import type { Config } from "@vigie/contracts";
import type { Env } from "@vigie/runtime";

/** What one decision is taken under. */
export interface Moment {
  config: Config;
  env: Env;
  now: Date;
}

export async function momentOf({ config, env, clock }: Pick<ServiceDeps, "config" | "env" | "clock">): Promise<Moment> {
  return { config: (await config()).config, env, now: clock() };
}
