import { setFlagsFromString } from "node:v8";
import { UsageError } from "@vigie/contracts";
import type { Action, GlobalOptions } from "../program/action.ts";
import { alertsOfMonitor, alertsOfSchedule } from "../setup/check-alerts.ts";
import { loadSetup } from "../setup/setup.ts";
import { printError } from "../terminal/output.ts";
import { reportError } from "../terminal/report-error.ts";
import { host, type Role } from "../wiring/host.ts";
import { terminationSignal } from "../wiring/signals.ts";

const CHECKS = {
  all: alertsOfMonitor,
  monitor: alertsOfMonitor,
  fetcher: alertsOfSchedule,
  extractor: undefined,
  web: undefined,
};

async function reside(role: Role, options: GlobalOptions): Promise<number> {
  // Left alone on a large machine, V8 lets garbage grow to three times what is in use before collecting it.
  setFlagsFromString("--heap-growing-percent=60");
  const setup = await loadSetup(options, { logLevel: "info", check: CHECKS[role] });
  if (role !== "all" && setup.deployment.kind !== "services") {
    throw new UsageError(
      "A service needs NATS_URL and DATABASE_URL to reach the others. For one process, use `vigie serve`.",
    );
  }
  if (!setup.configPath)
    throw new UsageError("There is no vigie.yaml here. Write one with `vigie init`, or give --config FILE.");
  const signal = terminationSignal();
  try {
    await host(setup, role, signal, ({ url, tokenFile }) => {
      setup.log.info({ service: role, tokenFile, url }, "ready");
      if (!process.stderr.isTTY || (role !== "all" && role !== "web")) return;
      printError(`\nVigie is at ${url}. Sign in with ${tokenFile ? `the token in ${tokenFile}` : "VIGIE_TOKEN"}.\n`);
    });
  } catch (error) {
    // The other services would keep the process alive, and it would look well.
    process.exit(signal.aborted ? 0 : reportError(error));
  }
  setup.log.info({ service: role }, "stopped");
  return 0;
}

export const serve: Action<object> = (_args, options) => reside("all", options);
export const service: Action<object> = ([name], options) => reside(name as Role, options);
