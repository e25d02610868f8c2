import type { Db, Row } from "@vigie/store";
import type { RecordState } from "../record.ts";
import { BY_RULE, type StepDetail } from "../store/history.ts";
import type { HistoryEntry, RecordDetail } from "../views.ts";
import { getRecords } from "./list.ts";

const MAX_HISTORY = 200;

function entryOf(row: Row<"record_history">): HistoryEntry {
  const { title, status, changes } = row.detail as StepDetail;
  const action = row.action as HistoryEntry["action"];
  const { record_id: recordId, at, actor, undone } = row;
  return { recordId, at, action, actor, decisionId: row.decision_id ?? undefined, undone, title, status, changes };
}

export async function getRecord(db: Db, id: string, { now }: { now: Date }): Promise<RecordDetail | undefined> {
  const [record] = await getRecords(db, [id], { now });
  const stored = await db.selectFrom("record_states").select("state").where("id", "=", id).executeTakeFirst();
  if (!record || !stored) return undefined;
  const steps = await db
    .selectFrom("record_history")
    .selectAll()
    .where("record_id", "=", id)
    .orderBy("version", "desc")
    .limit(MAX_HISTORY)
    .execute();
  const { createdAs: status, sightings } = stored.state as RecordState;
  const { title, createdAt: at } = record;
  const actor = sightings[0]?.source ?? "";
  const created: HistoryEntry = {
    recordId: id,
    at,
    action: "created",
    actor,
    undone: false,
    title,
    status,
    changes: [],
  };
  const duplicates = (await getRecords(db, record.duplicateIds, { now })).filter((other) => !other.mergedInto);
  return { ...record, duplicates, history: [...steps.map(entryOf), created] };
}

/** Moderators' latest decisions, newest first: an entry for each record that one changed. `standing` leaves out those undone, and what rules did. */
export async function recentDecisions(
  db: Db,
  { limit = 50, standing = false }: { limit?: number; standing?: boolean } = {},
): Promise<HistoryEntry[]> {
  const rows = await db
    .selectFrom("record_history")
    .selectAll()
    .where("decision_id", "is not", null)
    .$if(standing, (all) => all.where("undone", "=", false).where("actor", "!=", BY_RULE))
    .orderBy("at", "desc")
    .orderBy("version", "desc")
    .limit(limit)
    .execute();
  return rows.map(entryOf);
}
