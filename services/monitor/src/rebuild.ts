import { isDeepStrictEqual } from "node:util";
import type { ServiceDeps } from "@vigie/bus";
import type { EventOf, VigieEvent } from "@vigie/contracts";
import { type Db, insertRows, runOfRow } from "@vigie/store";
import { sql } from "kysely";
import { saveClosure } from "./close/close-run.ts";
import { gapsOf, markLost } from "./close/lost-pages.ts";
import { takeNotices } from "./close/notices.ts";
import { updatePageStates } from "./close/page-states.ts";
import { eventsOfRun } from "./close/windows.ts";
import { lockIncidents, NO_RUN } from "./incidents/apply.ts";
import type { IncidentRow } from "./incidents/decide.ts";
import { deleteRun } from "./prune.ts";
import { tallyAll } from "./tally/tally.ts";

export interface Rebuilt {
  /** Closed again as the stream says they were. */
  runs: number;
  /** Tallied, and left for a running monitor to close. */
  openRuns: number;
  /** Those that the store lacked. */
  incidents: number;
}

/**
 * Counts every run in the stream again. Nothing is judged, so no model is called and no message is queued. A run whose
 * beginning the stream no longer holds is left as it is. Each run is one transaction, so a monitor may be running.
 */
export async function rebuildTallies(deps: Pick<ServiceDeps, "db" | "bus">): Promise<Rebuilt> {
  const runIds = new Set<string>();
  const incidents = new Map<string, IncidentRow>();
  for await (const event of deps.bus.history()) {
    if (event.type === "run.requested" || event.type === "run.started") runIds.add(event.runId);
    else noteIncident(incidents, event);
  }
  let runs = 0;
  for (const runId of runIds) {
    const events = await eventsOfRun(deps, runId);
    if (await deps.db.transaction().execute((trx) => rebuildRun(trx, runId, events))) runs += 1;
  }
  return { runs, openRuns: runIds.size - runs, incidents: await restoreIncidents(deps.db, [...incidents.values()]) };
}

/** Resolves to whether the run is closed. */
async function rebuildRun(trx: Db, runId: string, events: VigieEvent[]): Promise<boolean> {
  const closures = events.filter((event) => event.type === "run.closed").sort((a, b) => a.revision - b.revision);
  const closure = closures.at(-1);
  const stored = await trx.selectFrom("runs").selectAll().where("id", "=", runId).forUpdate().executeTakeFirst();
  // The store knows of a later judgement, or of a late event, than the stream did when it was read.
  const isAhead = closure && stored && stored.revision + Number(stored.unjudged) > closure.revision;
  if (!closure || isAhead) return Boolean((await tallyAll(trx, events))?.closed_at);

  await deleteRun(trx, runId);
  const tallied = await tallyAll(trx, events);
  if (!tallied) return false;
  const closedAt = new Date((closures[0] ?? closure).time);
  const run = { ...tallied, lost: await markLost(trx, tallied, await gapsOf(trx, tallied), closedAt) };
  await saveClosure(trx, run, closure.summary, closure.revision, closedAt);
  await lockIncidents(trx);
  if (!run.dry_run) await updatePageStates(trx, run);
  if (isDeepStrictEqual(runOfRow(run).pages, closure.summary.pages)) await takeNotices(trx, runId);
  else await awaitAmendment(trx, runId, closure);
  return true;
}

/** Outcomes came after the last judgement. Only their notices are still to be sent. */
async function awaitAmendment(trx: Db, runId: string, closure: EventOf<"run.closed">): Promise<void> {
  await trx.updateTable("runs").set({ unjudged: true }).where("id", "=", runId).execute();
  await trx
    .updateTable("run_pages")
    .set({ notices: sql<null>`null` })
    .where("run_id", "=", runId)
    .where("time", "<=", new Date(closure.time))
    .execute();
}

function noteIncident(incidents: Map<string, IncidentRow>, event: VigieEvent): void {
  if (event.type !== "alert.raised" && event.type !== "alert.resolved") return;
  const time = new Date(event.time);
  const known = incidents.get(event.incidentId);
  if (event.type === "alert.resolved") {
    if (known) known.resolved_at = time;
    return;
  }
  incidents.set(event.incidentId, {
    ...(known ?? { id: event.incidentId, opened_at: time, resolved_at: null }),
    ...event.alert,
    subjects: event.subjects ?? [],
    run_id: event.runId === NO_RUN ? null : event.runId,
    seen_at: time,
    notified_at: time,
  });
}

/** They come back as already notified, so that the next run reminds or recovers instead of raising them anew. */
async function restoreIncidents(db: Db, incidents: IncidentRow[]): Promise<number> {
  // A replica that lost the turn to announce an outage leaves an event that no incident follows.
  const rows = incidents.filter(({ kind, resolved_at }) => resolved_at !== null || kind !== "infrastructure_down");
  if (rows.length === 0) return 0;
  return db.transaction().execute(async (trx) => {
    await lockIncidents(trx);
    // A store restored from a backup may still hold as open what the stream saw end.
    for (const { id, resolved_at } of rows.filter((row) => row.resolved_at !== null)) {
      await trx.updateTable("incidents").set({ resolved_at }).where("id", "=", id).execute();
    }
    const added = await insertRows(trx, "incidents", rows)
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .execute();
    return added.length;
  });
}
