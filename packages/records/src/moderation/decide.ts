import type { Config } from "@vigie/contracts";
import { anyOf, type Db, upsertRows } from "@vigie/store";
import { isEmpty, same, unique } from "../data.ts";
import { dayAt, exists } from "../dates/local-time.ts";
import { readTitle } from "../identity/titles.ts";
import { getRecords } from "../queries/list.ts";
import { eventOf, isEvent, type RecordState } from "../record.ts";
import { reject, titleOf } from "../standing.ts";
import { type Step, standingOf } from "../store/history.ts";
import { save } from "../store/save.ts";
import { lockRecords, newId, WorkingSet } from "../store/working-set.ts";
import type { Decided, Decision, Refusal, Target } from "../views.ts";
import { approve, dismiss, edit, merge, reopen } from "./actions.ts";
import { checkEdit } from "./check-edit.ts";

export interface Moderator {
  now: Date;
  /** Who decides, for the history. */
  actor: string;
}

type DecisionStep = Step & { decisionId: string };

/** Runs a moderator's work under the lock, saves it, and returns the records that changed. */
export function moderating(
  db: Db,
  now: Date,
  work: (set: WorkingSet) => Promise<Omit<Decided, "changed">>,
): Promise<Decided> {
  return db.transaction().execute(async (trx) => {
    await lockRecords(trx);
    const set = new WorkingSet(trx, now);
    const result = await work(set);
    await save(set);
    return { ...result, changed: await getRecords(trx, [...set.changed.keys()], { now }) };
  });
}

function refusalOf(set: WorkingSet, { id, version }: Target): Refusal | undefined {
  const record = set.get(id);
  if (!record) return { kind: "not_found", id, message: `No record has the id ${id}` };
  if (record.mergedInto)
    return { kind: "conflict", id, message: `"${titleOf(record)}" was merged into ${record.mergedInto}` };
  // Against the stored version, so that one request can edit a record and then approve it.
  if (version === undefined || version === set.stored.get(id)?.version) return undefined;
  return {
    kind: "conflict",
    id,
    message: `"${titleOf(record)}" has changed since you saw it, and is ${record.status}`,
  };
}

/** A decision that would change nothing leaves no trace. */
function take(set: WorkingSet, before: RecordState, step: Step, change: (record: RecordState) => void): void {
  set.update(before, step, (record) => {
    change(record);
    if (!same(standingOf(before), standingOf(record))) record.moderated = true;
  });
}

async function rejectLike(set: WorkingSet, model: RecordState, step: DecisionStep): Promise<void> {
  const titlesOf = ({ task, data, sightings }: RecordState) =>
    unique([data, ...sightings.map((sighting) => sighting.data)].map((data) => readTitle(titleOf({ task, data })).key));
  const titles = titlesOf(model);
  const sources = unique(model.sightings.map((sighting) => sighting.source));
  const rules = sources.flatMap((source) =>
    titles.map((title) => ({ source, title, decision_id: step.decisionId, created_at: set.now })),
  );
  await upsertRows(set.db, "record_rules", ["source", "title", "decision_id"], rules);
  const links = await set.db
    .selectFrom("record_links")
    .select("record_id")
    .where("source", "=", anyOf(sources))
    .where("last_day", ">=", dayAt(set.now, model.timezone))
    .execute();
  const ids = unique(links.map((link) => link.record_id));
  await set.load(ids);
  // Even when it is rejected already, the step must be in its history, or the rule could not be undone.
  set.update(model, step, (record) => {
    reject(record);
    record.version += 1;
  });
  for (const record of ids.flatMap((id) => set.get(id) ?? [])) {
    if (titlesOf(record).some((title) => titles.includes(title))) take(set, record, step, reject);
  }
}

/** Carries out one decision, or says what makes it invalid. */
async function carryOut(set: WorkingSet, decision: Decision, step: DecisionStep, config: Pick<Config, "tasks">) {
  const record = set.get(decision.id) as RecordState;
  switch (decision.action) {
    case "approve": {
      const { start = eventOf(record).start } = record.revision;
      if (isEvent(record) && !exists(`${start}`)) return `the date ${start} does not exist; edit it first`;
      return take(set, record, step, approve);
    }
    case "dismiss":
      return record.status === "published"
        ? take(set, record, step, dismiss)
        : "it is not published, so no revision waits";
    case "reject":
      return take(set, record, step, reject);
    case "reopen":
      return take(set, record, step, reopen);
    case "reject-like":
      return rejectLike(set, record, step);
    case "edit": {
      const checked = checkEdit(record, decision.changes, config);
      if ("problem" in checked) return checked.problem;
      return isEmpty(checked.patch) ? undefined : take(set, record, step, (edited) => edit(edited, checked.patch));
    }
    case "merge": {
      const kept = set.get(decision.into.id) as RecordState;
      if (kept.id === record.id || kept.task !== record.task)
        return "it can be merged only into another record of its task";
      return merge(set, record, kept, step);
    }
  }
}

/**
 * Takes decisions, in order, as one step that one `undo` takes back. Those that are refused are returned, and the
 * others stand. `config` gives the schemas that edits must follow.
 */
export function decide(
  db: Db,
  decisions: Decision[],
  options: Moderator & { config: Pick<Config, "tasks"> },
): Promise<Decided> {
  const { now, actor, config } = options;
  const targetsOf = (decision: Decision) => (decision.action === "merge" ? [decision, decision.into] : [decision]);
  return moderating(db, now, async (set) => {
    await set.load(decisions.flatMap(targetsOf).map((target) => target.id));
    const decisionId = newId();
    const refused = new Map<string, Refusal>();
    for (const decision of decisions) {
      const { id, action } = decision;
      // A record whose edit was refused must not be approved unedited.
      if (refused.has(id)) continue;
      const [refusal] = targetsOf(decision).flatMap((target) => refusalOf(set, target) ?? []);
      const problem = refusal ? undefined : await carryOut(set, decision, { action, actor, decisionId }, config);
      if (refusal) refused.set(id, refusal);
      else if (problem)
        refused.set(id, { kind: "invalid", id, message: `"${titleOf(set.get(id) as RecordState)}": ${problem}` });
    }
    return { decisionId: set.changed.size > 0 ? decisionId : undefined, refused: [...refused.values()] };
  });
}
