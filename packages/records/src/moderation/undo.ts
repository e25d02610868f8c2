import { anyOf, type Db, type Row } from "@vigie/store";
import { patchBetween, patched, unique } from "../data.ts";
import type { RecordState, Standing } from "../record.ts";
import { propose, titleOf } from "../standing.ts";
import type { Step, StepDetail } from "../store/history.ts";
import type { WorkingSet } from "../store/working-set.ts";
import type { Decided, Refusal } from "../views.ts";
import { type Moderator, moderating } from "./decide.ts";

type HistoryRow = Row<"record_history">;

const undoOf = (row: HistoryRow) => (row.detail as StepDetail).undo as NonNullable<StepDetail["undo"]>;

/** The data with all that the pages have said, accepted or not. */
const asRead = ({ data, revision, overruled }: Standing) => patched(data, { ...revision, ...overruled });

/** Puts a record back as it stood, then gives it again what its pages have changed since. */
function restore(set: WorkingSet, row: HistoryRow, step: Step): void {
  const { before, after, sightingIds } = undoOf(row);
  const current = set.get(row.record_id) as RecordState;
  const holder = after.mergedInto ? set.get(after.mergedInto) : undefined;
  const taken = holder?.sightings.filter(({ id }) => sightingIds.includes(id)) ?? [];
  if (holder) {
    set.update(holder, step, (record) => {
      record.sightings = record.sightings.filter((sighting) => !taken.includes(sighting));
    });
  }
  set.update(current, step, (record) => {
    Object.assign(record, { mergedInto: undefined }, before);
    if (holder)
      record.sightings = before.data.recurrence
        ? taken
        : taken.map((sighting) => ({ ...sighting, occurrence: undefined }));
    propose(record, patchBetween(asRead(after), asRead(current)));
  });
}

/** The records on which another decision was taken after this one, and still stands. */
async function decidedSince(trx: Db, rows: HistoryRow[], decisionId: string): Promise<Set<string>> {
  const versions = new Map(rows.map((row) => [row.record_id, row.version]));
  const others = await trx
    .selectFrom("record_history")
    .select(["record_id", "version"])
    .where("record_id", "=", anyOf([...versions.keys()]))
    .where("decision_id", "!=", decisionId)
    .where("undone", "=", false)
    .execute();
  return new Set(others.filter((row) => row.version > (versions.get(row.record_id) ?? 0)).map((row) => row.record_id));
}

/** Takes back a decision. A record with a later decision is refused: that one must be undone first. */
export function undo(db: Db, decisionId: string, { now, actor }: Moderator): Promise<Decided> {
  return moderating(db, now, async (set) => {
    const standing = set.db
      .selectFrom("record_history")
      .selectAll()
      .where("decision_id", "=", decisionId)
      .where("undone", "=", false);
    const rows = await standing.orderBy("version", "desc").execute();
    if (rows.length === 0) {
      return { refused: [{ kind: "not_found", id: decisionId, message: `No decision ${decisionId} is left to undo` }] };
    }
    const ids = unique(rows.map((row) => row.record_id));
    await set.load(ids);
    const blocked = await decidedSince(set.db, rows, decisionId);
    // An import may have absorbed it since.
    for (const { record_id: id } of rows)
      if (set.get(id)?.mergedInto && !rows.some((row) => row.action === "merge")) blocked.add(id);
    const refused = [...blocked].map((id): Refusal => {
      return {
        kind: "conflict",
        id,
        message: `"${titleOf(set.get(id) as RecordState)}" has a later decision; undo that one first`,
      };
    });
    // Half a merge cannot be undone.
    if (blocked.size > 0 && rows.some((row) => row.action === "merge")) return { refused };

    for (const row of rows) if (!blocked.has(row.record_id)) restore(set, row, { action: "undo", actor });
    await set.db
      .updateTable("record_history")
      .set({ undone: true })
      .where("decision_id", "=", decisionId)
      .where("record_id", "=", anyOf(ids.filter((id) => !blocked.has(id))))
      .execute();
    await set.db.deleteFrom("record_rules").where("decision_id", "=", decisionId).execute();
    return { refused };
  });
}
