import { counted } from "@vigie/contracts";
import { rebuildTallies } from "@vigie/monitor";
import type { Action } from "../program/action.ts";
import { loadSetup } from "../setup/setup.ts";
import { print, printJson } from "../terminal/output.ts";
import { openBus } from "../wiring/bus.ts";
import { withStore } from "../wiring/store.ts";

export const rebuild: Action<{ json?: boolean }> = async (_args, options) => {
  const setup = await loadSetup(options);
  const rebuilt = await withStore(setup, async (db) => {
    const bus = await openBus(setup, db);
    return rebuildTallies({ db, bus }).finally(() => bus.close());
  });
  const { runs, openRuns, incidents } = rebuilt;
  if (options.json) printJson(rebuilt);
  else {
    print(`Rebuilt ${counted(runs, "run")} from the stream, and restored ${counted(incidents, "incident")}.`);
    if (openRuns > 0) print(`Still open, for the monitor to close: ${counted(openRuns, "run")}.`);
  }
  return 0;
};
