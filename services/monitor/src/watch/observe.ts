import type { AlertKind } from "@vigie/contracts";
import { type Db, openIncidents } from "@vigie/store";
import { applyObservation, lockIncidents } from "../incidents/apply.ts";
import type { Finding, Observation } from "../judge/finding.ts";
import type { Moment } from "../moment.ts";

/** Two replicas may disagree, one having lost the bus. Taking turns to raise and resolve would flood the mailbox. */
const UNSEEN_MS = 10_000;

function observe(db: Db, observation: Observation, moment: Moment): Promise<void> {
  return db.transaction().execute(async (trx) => {
    await lockIncidents(trx);
    await applyObservation(trx, observation, moment);
  });
}

/** For an alert that no run shows. It may be called at every look: only the first, and reminders, send anything. */
export function raise(db: Db, finding: Finding, moment: Moment, time = moment.now): Promise<void> {
  return observe(db, { findings: [finding], clears: () => false, time }, moment);
}

/** Resolves it once no replica has seen it for a few seconds. */
export async function clear(db: Db, kind: AlertKind, moment: Moment): Promise<void> {
  const time = new Date(moment.now.getTime() - UNSEEN_MS);
  if (!(await openIncidents(db)).some((incident) => incident.kind === kind && incident.seenAt <= time)) return;
  await observe(db, { findings: [], clears: (other) => other === kind, time }, moment);
}
