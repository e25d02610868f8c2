import type { ServiceDeps } from "@vigie/bus";
import type { Config } from "@vigie/contracts";
import { momentOf } from "../moment.ts";
import { looksComplete, type RunRow } from "../tally/counts.ts";
import { tallyAll } from "../tally/tally.ts";
import { closeRun } from "./close-run.ts";
import type { Steadiness } from "./steadiness.ts";

/** Late outcomes come in bursts. The report is amended once a burst has ended, or at once when none is missing. */
const AMEND_AFTER_SECONDS = 10;
/** Enough for other services to reconnect, and for a dead replica's messages to be delivered again. */
const RECOVERY_SECONDS = 60;

/** Silence proves nothing while nobody could report, so it is not judged just after an outage or a start. */
function hasGoneQuiet(run: RunRow, config: Config, now: Date, steadySeconds: number): boolean {
  const idleSeconds = run.idle_seconds ?? config.run.idleSeconds;
  const silentSeconds = (now.getTime() - run.last_event_at.getTime()) / 1000;
  if (run.closed_at) return silentSeconds >= Math.min(idleSeconds, AMEND_AFTER_SECONDS);
  return silentSeconds >= idleSeconds && steadySeconds >= Math.min(idleSeconds, RECOVERY_SECONDS);
}

function unjudgedRuns({ db }: ServiceDeps) {
  return db.selectFrom("runs").selectAll().where("unjudged", "=", true).orderBy("opened_at").execute();
}

async function close(deps: ServiceDeps, runId: string, givesUp: (run: RunRow) => boolean, onClosed: () => void) {
  const summary = await closeRun(deps.db, runId, givesUp, await momentOf(deps));
  if (!summary) return;
  onClosed();
  const { verdict, pages, alerts } = summary;
  deps.log.info({ runId, verdict, pages, alerts: alerts.map(({ kind }) => kind) }, "run closed");
}

/** Closes the windows that are complete or have gone quiet. One that cannot be closed does not hold up the others. */
export async function closeDueRuns(deps: ServiceDeps, steadiness: Steadiness, onClosed: () => void): Promise<void> {
  const runs = await unjudgedRuns(deps);
  if (runs.length === 0) return;
  const { config, now } = await momentOf(deps);
  const isSilent = (run: RunRow) => hasGoneQuiet(run, config, now, steadiness.steadySeconds());
  // A run whose pages are queued behind those of a long one is silent through no fault.
  const [earliest, ...later] = runs.filter((run) => !run.closed_at);
  const isQueued = (run: RunRow) =>
    !run.closed_at && steadiness.secondsSinceQueued() < (run.idle_seconds ?? config.run.idleSeconds);
  const isQuiet = (run: RunRow) => isSilent(run) && !isQueued(run);
  const errors: unknown[] = [];
  if (earliest && later.length > 0 && !isSilent(earliest))
    await steadiness.noteQueues().catch((error) => errors.push(error));
  for (const run of runs) {
    try {
      const givesUp = isQuiet(run) && (await steadiness.hasCaughtUp());
      if (givesUp || looksComplete(run)) await close(deps, run.id, (locked) => givesUp && isQuiet(locked), onClosed);
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw new AggregateError(errors);
}

/** For each run, how many of its pages will still get an outcome. */
export type PagesToCome = ReadonlyMap<string, number>;

/** For a process that knows it is alone: nobody is left to finish an open run, unless all it lacks is `toCome`. */
export async function closeAbandonedRuns(deps: ServiceDeps, toCome: PagesToCome, onClosed: () => void): Promise<void> {
  const isAbandoned = (run: RunRow) =>
    !toCome.has(run.id) || !looksComplete({ ...run, pages_expected: run.pages_expected - (toCome.get(run.id) ?? 0) });
  for (const { id } of await unjudgedRuns(deps)) {
    const events = await eventsOfRun(deps, id);
    // Its events are on another bus, whose services may still be at work.
    if (events.length === 0) continue;
    await deps.db.transaction().execute((trx) => tallyAll(trx, events));
    await close(deps, id, isAbandoned, onClosed);
  }
}

/** Read before any transaction begins: the in-process bus keeps its history in the store, on the same connection. */
export async function eventsOfRun({ bus }: Pick<ServiceDeps, "bus">, runId: string) {
  const events = [];
  for await (const event of bus.history({ runId })) events.push(event);
  return events;
}
