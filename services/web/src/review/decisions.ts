import { clip, counted, UsageError } from "@vigie/contracts";
import { type Decided, type Decision, decide, getRecords, type Target, undo } from "@vigie/records";
import { z } from "zod";
import { localPath } from "../access/guard.ts";
import type { WebContext } from "../context.ts";
import { setFlash } from "../ui/flash.tsx";
import { changesOf, fieldsOf, typedTexts } from "./edit-fields.ts";
import { recordPath } from "./record-card.tsx";
import { ACTION_TEXTS, loadRecord, recordPage } from "./record-page.tsx";

const actionSchema = z.enum(["approve", "reject", "reject-like", "dismiss", "reopen", "merge", "cancel"]);
const targetSchema = z
  .string()
  .regex(/^\d{1,9}:./, "give a record as VERSION:ID")
  .transform((text): Target => ({ version: Number.parseInt(text, 10), id: text.slice(text.indexOf(":") + 1) }));

const moderator = ({ env: { now, config } }: WebContext) => ({ now, config, actor: "web" });
const formOf = async (c: WebContext) => new URLSearchParams(await c.req.text());

/** Goes back to the page of the form, which then says what happened and offers to undo it. */
function report(
  c: WebContext,
  back: string,
  verb: string,
  { changed, refused, decisionId }: Decided,
  recordId?: string,
) {
  const [first, ...others] = refused;
  const subject = changed.length === 1 ? `“${clip(changed[0]?.title ?? "", 60)}”` : counted(changed.length, "record");
  setFlash(c, {
    done: changed.length > 0 ? `${verb} ${subject}.` : first ? undefined : "Nothing changed.",
    refused:
      first &&
      `Not done: ${clip(first.message, 180)}.${others.length > 0 ? ` ${others.length} more likewise refused.` : ""}`,
    decisionId,
    recordId: first?.id ?? recordId,
  });
  return c.redirect(c.env.base + back, 303);
}

async function decisionsOf(
  c: WebContext,
  action: z.infer<typeof actionSchema>,
  targets: Target[],
): Promise<Decision[]> {
  if (action === "cancel")
    return targets.map((target) => ({ ...target, action: "edit", changes: { state: "cancelled" } }));
  if (action !== "merge") return targets.map((target) => ({ ...target, action }));
  // A published record is the one to keep: subscribers know it by its id.
  const records = await getRecords(
    c.env.db,
    targets.map(({ id }) => id),
    c.env,
  );
  const keptId = (records.find(({ status }) => status === "published") ?? records[0])?.id;
  const into = targets.find(({ id }) => id === keptId);
  return into ? targets.filter((target) => target !== into).map((target) => ({ ...target, action, into })) : [];
}

export async function submitDecision(c: WebContext) {
  const form = await formOf(c);
  const action = actionSchema.parse(form.get("action"));
  const targets = z.array(targetSchema).parse(form.getAll("target"));
  const decided = await decide(c.env.db, await decisionsOf(c, action, targets), moderator(c));
  const verb = action === "cancel" ? "Marked as cancelled" : ACTION_TEXTS[action];
  return report(c, localPath(form.get("back"), "/review"), verb, decided);
}

export async function submitUndo(c: WebContext) {
  const form = await formOf(c);
  const undone = await undo(c.env.db, z.string().parse(form.get("decision")), moderator(c));
  return report(c, localPath(form.get("back"), "/review"), ACTION_TEXTS.undo, undone, undone.changed[0]?.id);
}

export async function submitEdit(c: WebContext, id: string, back?: string) {
  const [form, record] = [await formOf(c), await loadRecord(c, id)];
  const target = { id, version: targetSchema.parse(form.get("target")).version };
  const fields = fieldsOf(record, c.env.config);
  const typed = typedTexts(form, fields);
  const refuse = async (status: 400 | 409, problem: string) => {
    c.status(status);
    return recordPage(c, await loadRecord(c, id), back, { typed, problem });
  };
  const decisions: Decision[] = form.has("approve") ? [{ ...target, action: "approve" }] : [];
  try {
    decisions.unshift({ ...target, action: "edit", changes: changesOf(record, fields, typed) });
  } catch (error) {
    if (error instanceof UsageError) return refuse(400, error.message);
    throw error;
  }
  const decided = await decide(c.env.db, decisions, moderator(c));
  const [refusal] = decided.refused;
  if (refusal?.kind === "conflict") {
    return refuse(
      409,
      `${refusal.message}. Below is its new version with your changes on top: check it, and save again.`,
    );
  }
  if (refusal && decided.changed.length === 0) return refuse(400, `${refusal.message}.`);
  const verb = form.has("approve") && !refusal ? "Saved and approved" : "Saved";
  return report(c, back ?? recordPath(id), verb, decided, id);
}
