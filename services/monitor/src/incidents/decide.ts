import type { AlertKind } from "@vigie/contracts";
import type { Row } from "@vigie/store";
import type { Finding, Observation } from "../judge/finding.ts";

export type IncidentRow = Row<"incidents">;

const REMIND_AFTER_MS = 20 * 3_600_000;

/** A second broken source or provider is news. More lost pages during one outage are not. */
const NEWS_BY_SUBJECT: AlertKind[] = ["provider_down", "source_stuck"];

export interface Holding {
  finding: Finding;
  /** Absent when the finding opens one. */
  incident?: IncidentRow;
  subjects: string[];
  tell?: "news" | "reminder";
}

export interface Decision {
  holding: Holding[];
  resolved: IncidentRow[];
  /** Still open, for fewer subjects. */
  narrowed: IncidentRow[];
}

export function isReminderDue(notifiedAt: Date, now: Date): boolean {
  return now.getTime() - notifiedAt.getTime() >= REMIND_AFTER_MS;
}

function whatToTell(finding: Finding, incident: IncidentRow | undefined, now: Date): Holding["tell"] {
  if (!incident?.notified_at) return "news";
  const known = new Set(incident.subjects);
  const spread = NEWS_BY_SUBJECT.includes(finding.kind) && finding.subjects?.some((subject) => !known.has(subject));
  if (spread || (finding.level === "critical" && incident.level === "warning")) return "news";
  return isReminderDue(incident.notified_at, now) ? "reminder" : undefined;
}

export function decideIncidents(open: readonly IncidentRow[], observation: Observation, now: Date): Decision {
  // A late word from an old run says nothing of what a newer one saw.
  const clears = (incident: IncidentRow, subject?: string) =>
    (observation.time >= incident.seen_at || observation.runId === incident.run_id) &&
    observation.clears(incident.kind, subject);
  const remaining = (incident: IncidentRow) => incident.subjects.filter((subject) => !clears(incident, subject));

  const holding = observation.findings.map((finding): Holding => {
    const incident = open.find(({ kind }) => kind === finding.kind);
    const subjects = [...new Set([...(incident ? remaining(incident) : []), ...(finding.subjects ?? [])])];
    return { finding, incident, subjects, tell: whatToTell(finding, incident, now) };
  });

  const decision: Decision = { holding, resolved: [], narrowed: [] };
  for (const incident of open) {
    if (holding.some(({ finding }) => finding.kind === incident.kind)) continue;
    const subjects = remaining(incident);
    if (incident.subjects.length > 0 ? subjects.length === 0 : clears(incident)) decision.resolved.push(incident);
    else if (subjects.length < incident.subjects.length) decision.narrowed.push({ ...incident, subjects });
  }
  return decision;
}
