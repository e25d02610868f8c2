import type { ServiceDeps } from "@vigie/bus";
import type { VigieEvent } from "@vigie/contracts";
import { grouped, type Running, repeat, together, within } from "@vigie/runtime";
import { type Db, isStoreOutage } from "@vigie/store";
import { CONSUMER, Steadiness } from "./close/steadiness.ts";
import { closeAbandonedRuns, closeDueRuns, type PagesToCome } from "./close/windows.ts";
import { startCourier } from "./outbox/courier.ts";
import { isFarFromEnd, looksComplete, type RunRow } from "./tally/counts.ts";
import { isTallied, tally } from "./tally/tally.ts";
import { wakeable } from "./wakeable.ts";
import { outageWatcher } from "./watch/outages.ts";
import { watch } from "./watch/watch.ts";

const SLOTS = 1000;
/** Events that come within this time share a transaction. Only at the end of a run is anybody waiting for it. */
const TALLY_WAIT_MS = 40;
const MID_RUN_TALLY_WAIT_MS = 250;
/** A statement left hanging by a database that vanished must not hold up the alert about that database. */
const OUTAGE_STEP_MS = 60_000;

export interface Monitor extends Running {
  /** Closes the runs that a killed process left open. Only a process that knows it is alone may call it. */
  closeAbandonedRuns(toCome?: PagesToCome): Promise<void>;
}

/** A `resident` monitor also watches for what no run can report; the other kind serves a single command. */
export async function startMonitor(deps: ServiceDeps & { resident: boolean }): Promise<Monitor> {
  const { db, bus, log, resident } = deps;
  const steadiness = new Steadiness(deps);
  let waitMs = TALLY_WAIT_MS;
  const tallied = grouped((events: readonly VigieEvent[]) => tallyGroup(db, events), {
    maxSize: SLOTS,
    waitMs: () => waitMs,
  });
  const courier = startCourier(deps);
  const closer = wakeable({ what: "closing runs", everyMs: 500, log }, () =>
    closeDueRuns(deps, steadiness, courier.wake),
  );
  const eachSecond = (what: string, tick: () => Promise<void>) => repeat({ what, everyMs: 1000, log }, tick);
  const noteOutages = outageWatcher(deps);
  const watchers = resident
    ? [
        eachSecond("watching runs and the configuration", () => watch(deps, steadiness)),
        eachSecond("watching for outages", () => within(OUTAGE_STEP_MS, noteOutages(steadiness.outages))),
      ]
    : [];
  const prober = eachSecond("probing the bus and the database", () => steadiness.probe());
  const background = together(...watchers, prober, closer, courier);
  if (resident) courier.open();

  try {
    const consumer = await bus.consume({
      name: CONSUMER,
      slots: () => SLOTS,
      async handle(event) {
        if (!isTallied(event)) return;
        const run = await tallied(event);
        waitMs = isFarFromEnd(run) ? MID_RUN_TALLY_WAIT_MS : TALLY_WAIT_MS;
        if (run.scope !== null && !run.dry_run) courier.open();
        if (run.unjudged && looksComplete(run)) closer.wake();
      },
    });
    return {
      ...together(consumer, background),
      async closeAbandonedRuns(toCome = new Map()) {
        await courier.takeOver();
        await closeAbandonedRuns(deps, toCome, courier.wake);
      },
    };
  } catch (error) {
    await background.stop();
    throw error;
  }
}

/** Gives each event its run. An event that the database refuses fails alone, not with the group it came in. */
async function tallyGroup(db: Db, events: readonly VigieEvent[]): Promise<(RunRow | Error)[]> {
  try {
    const runs = await db.transaction().execute((trx) => tally(trx, events));
    const byId = new Map(runs.map((run) => [run.id, run]));
    return events.map(({ runId }) => byId.get(runId) as RunRow);
  } catch (error) {
    if (isStoreOutage(error) || events.length === 1) return events.map(() => error as Error);
    const half = events.length >> 1;
    return [...(await tallyGroup(db, events.slice(0, half))), ...(await tallyGroup(db, events.slice(half)))];
  }
}
