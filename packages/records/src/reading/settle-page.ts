import type { Notice, Preview } from "@vigie/contracts";
import { patched } from "../data.ts";
import { dayAt } from "../dates/local-time.ts";
import { probesFor } from "../identity/keys.ts";
import { readTitle } from "../identity/titles.ts";
import { EVENTS, eventOf, type RecordState, type Sighting } from "../record.ts";
import { flagsOf, reject, titleOf } from "../standing.ts";
import { BY_RULE } from "../store/history.ts";
import { newId, type Probe, type WorkingSet } from "../store/working-set.ts";
import type { Applied, Reading } from "../types.ts";
import { steadied } from "./compare-versions.ts";
import type { Entry } from "./entry.ts";
import { type Finding, findRecord } from "./find-record.ts";
import { noticesOf } from "./notices.ts";
import type { PagePlan } from "./plan-page.ts";
import { joinSighting, publishIfClean, reviseSighting } from "./revise.ts";

export interface PageWork {
  reading: Reading;
  plan: PagePlan;
  /** The record of each known sighting. */
  recordIds: Map<string, string>;
  probes: Map<Entry, Probe>;
  /** The titles rejected for good on this source, each with its decision. */
  refused: ReadonlyMap<string, string>;
}

export function probeOf(entry: Entry, { task, source, timezone }: Reading, now: Date): Probe {
  if (task.name !== EVENTS) return { keys: [entry.uid ?? ""], title: "" };
  const event = eventOf(entry);
  return { keys: probesFor(event, source.key, dayAt(now, timezone), entry.movedFrom), title: event.title };
}

export function sightingOf(entry: Entry, page: { id: string; source: string; url: string }): Sighting {
  const { movedFrom: _from, saysMovedFrom: _says, startGuessed: _guessed, ...seen } = entry;
  return { ...seen, id: newId(), pageId: page.id, source: page.source, url: page.url };
}

/** Carries out a page's plan on the records in memory. */
export function settlePage(set: WorkingSet, work: PageWork, dryRun: boolean): Applied {
  const { reading, plan, recordIds } = work;
  const { page, task, source, timezone } = reading;
  const { now } = set;
  const today = dayAt(now, timezone);
  const automatic = source.autoPublish || !task.config.review;
  const counts = { found: plan.entries.length, created: 0, updated: 0 };
  const notices: Notice[] = [];
  const preview: Preview = [];

  const show = (change: Preview[number]["change"], record: RecordState, before?: RecordState) => {
    if (!dryRun) return;
    const flags = flagsOf(record).map((flag) => flag.message);
    preview.push({ change, data: patched(record.data, record.revision), before: before?.data, flags });
  };
  const update = (before: RecordState, change: (record: RecordState) => void) => {
    const after = set.update(before, { action: "revised", actor: source.key }, (record) => {
      change(record);
      if (automatic) publishIfClean(record);
      // Nobody reviews such a task, so there is nobody to tell.
      if (!task.config.review && task.name !== EVENTS) record.accepted = ["gone"];
    });
    notices.push(...noticesOf(before, after, now));
    return after;
  };
  const revise = (before: RecordState, change: (record: RecordState) => boolean) => {
    let material = false;
    const after = update(before, (record) => {
      material = change(record);
    });
    if (material && before.status !== "rejected") counts.updated += 1;
    show(material ? "changed" : "same", after, material ? before : undefined);
  };
  const recordOf = (known: Sighting) => set.get(recordIds.get(known.id) ?? "") as RecordState;
  const mark = (known: Sighting, marks: Partial<Sighting>) =>
    update(recordOf(known), (record) => {
      record.sightings = record.sightings.map((other) => (other.id === known.id ? { ...other, ...marks } : other));
    });
  const find = (entry: Entry): Finding => {
    const candidates = set.candidates(work.probes.get(entry) as Probe);
    if (task.name === EVENTS) return findRecord(entry, page, candidates);
    return candidates[0] ? { kind: "same", record: candidates[0] } : { kind: "new", duplicates: [] };
  };

  for (const { entry, known } of plan.entries) {
    if (!known) continue;
    const data = task.name === EVENTS ? steadied(known, entry, now) : entry.data;
    const sighting = { ...sightingOf(entry, page), id: known.id, data, occurrence: known.occurrence };
    revise(recordOf(known), (record) => reviseSighting(record, known, sighting, automatic));
  }
  for (const known of plan.omitted) mark(known, { omitted: true });
  for (const known of plan.gone) show("gone", mark(known, { goneOn: today, omitted: undefined }));
  for (const { entry, known } of plan.entries) {
    if (known) continue;
    const found = find(entry);
    const sighting = { ...sightingOf(entry, page), occurrence: found.kind === "occurrence" || undefined };
    if (found.kind !== "new") {
      revise(found.record, (record) =>
        joinSighting(record, sighting, { moved: found.kind === "moved", today, automatic }),
      );
      continue;
    }
    const decisionId = work.refused.get(readTitle(titleOf({ task: task.name, data: entry.data })).key);
    const isClean = !decisionId && entry.flags.length === 0 && found.duplicates.length === 0;
    const status = automatic && isClean ? "published" : "pending";
    const created = set.create({ task: task.name, status, timezone, sighting, duplicates: found.duplicates });
    // As a step of the decision that made the rule, so that undoing it brings these back too.
    if (decisionId) set.update(created, { action: "reject-like", actor: BY_RULE, decisionId }, reject);
    show("new", created);
    counts.created += 1;
  }
  return { kind: "applied", counts, notices, notes: plan.notes, ...(dryRun && { preview }) };
}
