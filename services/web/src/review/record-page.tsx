import { getRecord, type HistoryEntry, type RecordDetail } from "@vigie/records";
import type { WebContext } from "../context.ts";
import { notFound } from "../errors.tsx";
import { useVisit } from "../ui/document.tsx";
import { UndoButton } from "../ui/flash.tsx";
import { withQuery } from "../ui/format.ts";
import { ownerPage } from "../ui/owner-page.tsx";
import { Badge, Instant, Link, Table } from "../ui/parts.tsx";
import { type Field, fieldsOf, type Texts, textOf, textsOf } from "./edit-fields.ts";
import { RecordCard, recordPath, targetOf } from "./record-card.tsx";
import { Difference } from "./values.tsx";

export const ACTION_TEXTS: Record<HistoryEntry["action"], string> = {
  created: "Found",
  revised: "Changed on its page",
  published: "Published automatically",
  imported: "Imported",
  approve: "Approved",
  reject: "Rejected",
  "reject-like": "Rejected, now and in future,",
  dismiss: "Kept as published",
  reopen: "Put back in the queue",
  edit: "Edited",
  merge: "Merged",
  undo: "Restored",
};

export async function loadRecord({ env: { db, now } }: WebContext, id: string): Promise<RecordDetail> {
  const record = await getRecord(db, id, { now });
  if (!record) throw notFound("record");
  return record;
}

function Input({ field, text, first }: { field: Field; text: string; first: boolean }) {
  const { kind, label, hint, choices = [] } = field;
  const shared = { name: `field.${field.name}`, placeholder: hint, autofocus: first };
  if (kind === "moment") {
    const [day, time] = text.split("T");
    return (
      <fieldset>
        <legend>{label}</legend>
        <div class="row">
          <input type="date" name={shared.name} value={day} aria-label={`${label} date`} />
          <input type="time" name={shared.name} value={time} aria-label={`${label} time`} />
        </div>
      </fieldset>
    );
  }
  const control =
    kind === "choice" ? (
      <select {...shared}>
        {[...new Set(["", ...choices.map(textOf), text])].map((choice) => (
          <option value={choice} selected={choice === text}>
            {choice || "–"}
          </option>
        ))}
      </select>
    ) : kind === "long" || kind === "json" ? (
      <textarea {...shared} rows={2}>
        {text}
      </textarea>
    ) : (
      <input {...shared} type={kind} value={text} step={kind === "number" ? "any" : undefined} />
    );
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is in the variable.
    <label class={kind === "long" ? "field long" : "field"}>
      {label}
      {control}
    </label>
  );
}

/** An edit that was refused, shown again so that nothing typed is lost. */
interface Draft {
  typed: Texts;
  problem: string;
}

function EditForm({ record, back, draft }: { record: RecordDetail; back?: string; draft?: Draft }) {
  const { base, config } = useVisit();
  const fields = fieldsOf(record, config);
  const stored = textsOf(record, fields);
  const texts = { ...stored, ...draft?.typed };
  return (
    <form method="post" action={base + withQuery(recordPath(record.id), { back })} class="card padded stack">
      <h2>Edit</h2>
      {draft && (
        <p class="notice bad" role="alert">
          Not saved. {draft.problem}
        </p>
      )}
      <input type="hidden" name="target" value={targetOf(record)} />
      <div class="fields">
        {fields.map((field, place) => (
          <>
            <Input field={field} text={texts[field.name] ?? ""} first={place === 0 && back !== undefined} />
            <input type="hidden" name={`was.${field.name}`} value={stored[field.name]} />
          </>
        ))}
      </div>
      <div class="row">
        <button type="submit" class="primary">
          Save
        </button>
        {record.status === "pending" && (
          <button type="submit" name="approve" value="true">
            Save and approve
          </button>
        )}
        <Link to={back ?? "/review"} class="button quiet">
          Back
        </Link>
        <span class="small muted">A field that you change is kept, whatever the page says later.</span>
      </div>
    </form>
  );
}

export function UndoCell({ entry: { undone, decisionId, action }, what }: { entry: HistoryEntry; what: string }) {
  return (
    <td class="number">
      {undone && <Badge tone="plain">undone</Badge>}
      {!undone && decisionId && action !== "undo" && <UndoButton decisionId={decisionId} label={`Undo: ${what}`} />}
    </td>
  );
}

export function recordPage(c: WebContext, record: RecordDetail, back?: string, draft?: Draft) {
  return ownerPage(
    c,
    { title: record.title, section: "Review" },
    <>
      <div data-keys>
        <RecordCard record={record} duplicates={record.duplicates} single />
      </div>
      {!record.mergedInto && <EditForm record={record} back={back} draft={draft} />}
      <section class="card" aria-label="History">
        <Table columns={["When", "History", "#Action"]}>
          {record.history.map((entry) => {
            const what = ACTION_TEXTS[entry.action].replace(/,$/, "");
            return (
              <tr>
                <td class="nowrap muted">
                  <Instant time={entry.at} />
                </td>
                <td class="wide grow">
                  {what} <span class="muted address">· {entry.actor}</span>
                  {entry.changes.length > 0 && <Difference changes={entry.changes} />}
                </td>
                <UndoCell entry={entry} what={what} />
              </tr>
            );
          })}
        </Table>
      </section>
    </>,
  );
}
