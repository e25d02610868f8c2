import { type Config, counted, UsageError } from "@vigie/contracts";
import {
  type Decided,
  type Decision,
  decide,
  getRecords,
  recentDecisions,
  taskOf,
  undo as undoDecision,
} from "@vigie/records";
import type { Db } from "@vigie/store";
import type { Action, GlobalOptions } from "../../program/action.ts";
import { loadSetup } from "../../setup/setup.ts";
import { plain, print, printError, printJson } from "../../terminal/output.ts";
import { withPublishing } from "../../wiring/push-changes.ts";
import { recordJson, whenOf } from "./describe.ts";

type Options = GlobalOptions & { json?: boolean };
type Work = (db: Db, context: { now: Date; actor: string; config: Config }) => Promise<Decided>;

const LISTED = 20;

async function moderate(options: Options, work: Work): Promise<number> {
  const setup = await loadSetup(options);
  const context = { now: setup.clock(), actor: setup.env.USER ?? "command line", config: setup.config };
  const { decisionId, changed, refused } = await withPublishing(setup, (db) => work(db, context));
  if (options.json) printJson({ decisionId, changed: changed.map(recordJson), refused });
  else {
    for (const record of changed.slice(0, LISTED)) {
      print(plain(`${record.mergedInto ? "merged" : record.status}  ${record.id}  ${whenOf(record)}  ${record.title}`));
    }
    if (changed.length > LISTED) print(`and ${counted(changed.length - LISTED, "other record")}`);
    if (decisionId) print(`To take it back: vigie undo ${decisionId}`);
    else if (changed.length + refused.length === 0) print("Nothing to change.");
  }
  for (const { message } of refused) printError(`vigie: ${plain(message)}.`);
  return refused.length > 0 ? 2 : 0;
}

function onEach(action: "approve" | "reject" | "reject-like" | "dismiss" | "reopen", ids: string[], options: Options) {
  return moderate(options, (db, context) =>
    decide(
      db,
      ids.map((id) => ({ id, action })),
      context,
    ),
  );
}

export const approve: Action<Options> = (ids, options) => onEach("approve", ids, options);
export const reopen: Action<Options> = (ids, options) => onEach("reopen", ids, options);
export const reject: Action<Options & { allLikeThis?: boolean; revision?: boolean }> = (ids, options) =>
  onEach(options.allLikeThis ? "reject-like" : options.revision ? "dismiss" : "reject", ids, options);

export const merge: Action<Options> = ([id = "", into = ""], options) =>
  moderate(options, (db, context) =>
    decide(db, [{ action: "merge", id, into: { id: into } } satisfies Decision], context),
  );

/** `name=value`. The value is JSON unless the field holds text, so that a price of 15 stays a text. */
function parseAssignment(
  assignment: string,
  schemas: Record<string, { type?: unknown } | undefined>,
): [string, unknown] {
  const [, field, text = ""] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (!field)
    throw new UsageError(`Write each change as name=value, such as venue="Salle du Faubourg"; got "${assignment}".`);
  if ([schemas[field]?.type].flat().includes("string")) return [field, text];
  try {
    return [field, JSON.parse(text)];
  } catch {
    // An enum's value needs no quotes; anything else is refused by the field's schema, with its reason.
    return [field, text];
  }
}

export const edit: Action<Options> = ([id = "", ...assignments], options) =>
  moderate(options, async (db, context) => {
    const [record] = await getRecords(db, [id], context);
    const schemas = (record ? taskOf(context.config, record.task).recordSchema.properties : {}) as Record<
      string,
      object
    >;
    const changes = Object.fromEntries(assignments.map((assignment) => parseAssignment(assignment, schemas)));
    return decide(db, [{ action: "edit", id, changes }], context);
  });

export const undo: Action<Options> = ([given], options) =>
  moderate(options, async (db, context) => {
    const decisionId = given ?? (await recentDecisions(db, { limit: 1, standing: true }))[0]?.decisionId;
    if (!decisionId) throw new UsageError("There is no decision to undo.");
    return undoDecision(db, decisionId, context);
  });
