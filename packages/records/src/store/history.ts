import type { Row } from "@vigie/store";
import { changesBetween, patched } from "../data.ts";
import type { FieldChange, RecordState, Standing } from "../record.ts";
import { titleOf } from "../standing.ts";
import type { HistoryEntry } from "../views.ts";

export interface Step {
  action: HistoryEntry["action"];
  actor: string;
  decisionId?: string;
}

export interface StepDetail {
  title: string;
  status: Standing["status"];
  changes: FieldChange[];
  /** For a decision: what undoing it needs. */
  undo?: { before: Standing; after: Standing; sightingIds: string[] };
}

export function standingOf(record: Standing): Standing {
  const { status, data, edited, revision, overruled, accepted, duplicates, mergedInto } = record;
  return { status, data, edited, revision, overruled, accepted, duplicates, mergedInto };
}

export function historyRow(before: RecordState, after: RecordState, step: Step, at: Date): Row<"record_history"> {
  const shown = (record: RecordState) => (step.decisionId ? record.data : patched(record.data, record.revision));
  const detail: StepDetail = {
    title: titleOf(after),
    status: after.status,
    changes: changesBetween(shown(before), shown(after)),
    undo: step.decisionId
      ? { before: standingOf(before), after: standingOf(after), sightingIds: before.sightings.map(({ id }) => id) }
      : undefined,
  };
  const { action, actor, decisionId = null } = step;
  return {
    record_id: after.id,
    version: after.version,
    decision_id: decisionId,
    action,
    actor,
    at,
    undone: false,
    detail,
  };
}

/** The actor when "reject all like this" rejects a later record. */
export const BY_RULE = "an earlier rejection";
