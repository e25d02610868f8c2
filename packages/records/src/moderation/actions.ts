import { isBlank, unique } from "../data.ts";
import { isSeries } from "../identity/same-event.ts";
import { eventOf, isEvent, type Patch, type RecordState } from "../record.ts";
import { acceptRevision, flagsOf, setData } from "../standing.ts";
import type { Step } from "../store/history.ts";
import type { WorkingSet } from "../store/working-set.ts";

const NOT_INHERITED = ["end", "allDay", "recurrence", "state"];

function acceptFlags(record: RecordState): void {
  record.duplicates = [];
  record.overruled = {};
  record.accepted = flagsOf(record).map((flag) => flag.code);
}

export function approve(record: RecordState): void {
  acceptRevision(record);
  record.status = "published";
  acceptFlags(record);
}

export function dismiss(record: RecordState): void {
  record.revision = {};
  acceptFlags(record);
}

export function reopen(record: RecordState): void {
  acceptRevision(record);
  record.status = "pending";
}

export function edit(record: RecordState, patch: Patch): void {
  const others = (waiting: Patch) => Object.fromEntries(Object.entries(waiting).filter(([field]) => !(field in patch)));
  setData(record, patch);
  record.edited = unique([...record.edited, ...Object.keys(patch)]);
  record.revision = others(record.revision);
  record.overruled = others(record.overruled);
}

/** The kept record gains the other's pages, and its values where it has none. An event that was public stays so. */
export function merge(set: WorkingSet, lost: RecordState, kept: RecordState, step: Step): void {
  const asOccurrences = isEvent(kept) && isSeries(eventOf(kept)) && !isSeries(eventOf(lost));
  set.update(kept, step, (record) => {
    const blanks = Object.entries(lost.data).filter(
      ([field]) =>
        isBlank(record.data[field]) &&
        !record.edited.includes(field) &&
        !(isEvent(kept) && NOT_INHERITED.includes(field)),
    );
    setData(record, Object.fromEntries(blanks));
    record.edited = [
      ...record.edited,
      ...blanks.map(([field]) => field).filter((field) => lost.edited.includes(field)),
    ];
    const gained = lost.sightings.map((sighting) => (asOccurrences ? { ...sighting, occurrence: true } : sighting));
    record.sightings = [...record.sightings, ...gained];
    record.duplicates = record.duplicates.filter((id) => id !== lost.id);
    if (lost.status === "published" && record.status === "pending") record.status = "published";
  });
  set.update(lost, step, (record) => {
    Object.assign(record, { status: "merged", mergedInto: kept.id, sightings: [], duplicates: [] });
  });
}
