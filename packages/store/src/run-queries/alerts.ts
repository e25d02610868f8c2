import type { Db } from "../database.ts";
import { getRun } from "./runs.ts";

/** Critical ones first, then the oldest. */
export function openIncidents(db: Db) {
  return db
    .selectFrom("incidents")
    .select(["id", "kind", "level", "message", "subjects", "run_id as runId", "opened_at as openedAt"])
    .select(["seen_at as seenAt", "notified_at as notifiedAt"])
    .where("resolved_at", "is", null)
    .orderBy("level")
    .orderBy("opened_at")
    .execute();
}
export type Incident = Awaited<ReturnType<typeof openIncidents>>[number];

/**
 * Where a closed run's messages and heartbeat stand. Earlier messages that never left count as its own, since closing
 * a run tries them again. A failed heartbeat is not among the errors: the switch that missed it raises its own alarm.
 */
export async function deliveryOfRun(db: Db, runId: string): Promise<{ untried: number; errors: string[] }> {
  const run = await getRun(db, runId);
  if (!run?.closedAt || run.dryRun) return { untried: 0, errors: [] };
  const { closedAt } = run;
  const waiting = await db
    .selectFrom("outbox")
    .select(["channel", "retry_at", "last_error"])
    .where("channel", "!=", "bus")
    .where((eb) => eb("run_id", "=", runId).or("created_at", "<=", closedAt))
    .execute();
  const tried = waiting.filter((row) => row.retry_at !== null);
  const errors = tried.flatMap(({ channel, last_error: error }) =>
    error !== null && channel !== "heartbeat" ? `${channel}: ${error}` : [],
  );
  return { untried: waiting.length - tried.length, errors: [...new Set(errors)] };
}
