import type { Config, ConfigMistake } from "@vigie/contracts";
import type { Env } from "@vigie/runtime";

// A process is refused only for the alert settings that it relies on: only the monitor has the channels' secrets.

export async function alertsOfMonitor(config: Config, env: Env): Promise<ConfigMistake[]> {
  return (await import("@vigie/monitor")).checkAlerts(config, env);
}

export async function alertsOfSchedule(config: Config, env: Env): Promise<ConfigMistake[]> {
  return (await alertsOfMonitor(config, env)).filter(({ path }) => path[0] === "schedule");
}

/** A single run follows no schedule, and with NATS it leaves alerts to the monitor service. */
export async function alertsOfOneRun(config: Config, env: Env): Promise<ConfigMistake[]> {
  return env.NATS_URL ? [] : alertsOfMonitor({ ...config, schedule: undefined }, env);
}
