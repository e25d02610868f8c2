import { randomUUID } from "node:crypto";
import { createEvent, type Notice, type RunSummary } from "@vigie/contracts";
import { type Db, lockForTransaction, upsertRows } from "@vigie/store";
import { alertChannels } from "../channels/channels.ts";
import type { Observation } from "../judge/finding.ts";
import { composeMessage } from "../messages/compose.ts";
import { alertOf } from "../messages/explain.ts";
import type { Moment } from "../moment.ts";
import { enqueueEvents, enqueueMessage } from "../outbox/enqueue.ts";
import { decideIncidents, type Holding, type IncidentRow } from "./decide.ts";

/** The run id of the events of an alert that no run raised. */
export const NO_RUN = "monitor";
const MAX_SUBJECTS_IN_EVENT = 200;

/** Replicas take turns, so that the second finds the incident that the first opened, and sends nothing. */
export function lockIncidents(trx: Db): Promise<void> {
  return lockForTransaction(trx, "incidents");
}

function rowOf({ finding, incident, subjects }: Holding, observation: Observation, moment: Moment): IncidentRow {
  const isLatest = !incident || observation.time >= incident.seen_at;
  return {
    ...(incident ?? { id: randomUUID(), opened_at: moment.now, notified_at: null, resolved_at: null }),
    ...alertOf(finding, moment),
    subjects,
    run_id: isLatest ? (observation.runId ?? null) : incident.run_id,
    seen_at: isLatest ? observation.time : incident.seen_at,
  };
}

/** Opens, updates and resolves incidents, and queues one message at most. The caller holds `lockIncidents`. */
export async function applyObservation(
  trx: Db,
  observation: Observation,
  moment: Moment,
  run?: { summary: RunSummary; notices: Notice[] },
): Promise<void> {
  const { config, now } = moment;
  const open = await trx.selectFrom("incidents").selectAll().where("resolved_at", "is", null).execute();
  const decision = decideIncidents(open, observation, now);
  const holding = decision.holding.map((held) => ({ ...held, row: rowOf(held, observation, moment) }));
  const resolved = decision.resolved.map((incident) => ({ ...incident, resolved_at: now }));

  const told = holding.filter(({ tell }) => tell !== undefined);
  // Only those who heard the alarm are told that it is over.
  const recovered = resolved.filter((incident) => incident.notified_at !== null);
  const hasNews = told.some(({ finding }) => !finding.secondary) || recovered.length + (run?.notices.length ?? 0) > 0;
  const channels = alertChannels(config);
  if (hasNews && channels.length > 0) {
    for (const { row } of told) row.notified_at = now;
    const news = {
      alerts: told.map(({ finding, row, tell }) => ({ finding, since: row.opened_at, reminder: tell === "reminder" })),
      recoveries: recovered.map(({ kind, opened_at }) => ({ kind, since: opened_at })),
      ...run,
    };
    await enqueueMessage(trx, composeMessage(news, moment), channels, now, observation.runId);
  }
  await upsertRows(trx, "incidents", ["id"], [...holding.map(({ row }) => row), ...resolved, ...decision.narrowed]);

  const at = (subject: string) => ({ runId: observation.runId ?? NO_RUN, time: now, subject });
  const raised = holding.filter(({ incident, row }) => !incident || hasWorsened(incident, row));
  const events = [
    ...raised.map(({ row: { id, kind, level, message, subjects } }) =>
      createEvent("alert.raised", at(`${id}:${level}:${subjects.length}`), {
        incidentId: id,
        alert: { kind, level, message },
        subjects: subjects.slice(0, MAX_SUBJECTS_IN_EVENT),
      }),
    ),
    ...resolved.map(({ id, kind }) => createEvent("alert.resolved", at(id), { incidentId: id, kind })),
  ];
  await enqueueEvents(trx, events, now);
}

function hasWorsened(before: IncidentRow, after: IncidentRow): boolean {
  return (before.level === "warning" && after.level === "critical") || after.subjects.length > before.subjects.length;
}
