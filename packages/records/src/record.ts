import type { EventData } from "@vigie/contracts";

export const STATUSES = ["pending", "published", "rejected"] as const;
export type Status = (typeof STATUSES)[number];

export const FLAG_CODES = [
  "evidence_missing",
  "image_only",
  "date_invalid",
  "date_unsupported",
  "weekday_mismatch",
  "year_guessed",
  "end_before_start",
  "link_not_on_page",
  "rule_doubtful",
  "undated_exception",
  "gone",
  "omitted",
  "possible_duplicate",
  "edit_overrules_page",
] as const;
export type FlagCode = (typeof FLAG_CODES)[number];

export interface Flag {
  code: FlagCode;
  message: string;
}

/** For the `events` task, an `EventData` and the owner's fields. */
export type RecordData = Record<string, unknown>;
export type EventFields = EventData & RecordData;

/** New values by field; null removes one. */
export type Patch = Record<string, unknown>;

export interface FieldChange {
  field: string;
  before?: unknown;
  after?: unknown;
}

/** One entry of one page. A page's later readings are compared with this, never with what a moderator made of it. */
export interface Sighting {
  id: string;
  pageId: string;
  source: string;
  url: string;
  data: RecordData;
  flags: Flag[];
  /** A calendar's own id, or what identifies a custom record. */
  uid?: string;
  /** Read by a parser or imported, so that a rule with no end really has none. */
  parsed?: boolean;
  fromCalendar?: boolean;
  /** A dated entry that is one occurrence of the record's series. */
  occurrence?: boolean;
  evidence?: string;
  excerpt?: string;
  images?: string[];
  /** Identifies the lines that held the entry. */
  lines?: string;
  /** How many lines lay between its title and its date, when both were in the text. */
  gap?: number;
  /** The day of the reading that no longer had it. */
  goneOn?: string;
  /** The model keeps leaving it out, though the text still has it. */
  omitted?: boolean;
}

/** The part of a record that decisions change, and that undoing one restores. */
export interface Standing {
  status: Status | "merged";
  /** What is shown: for a published record, the published version. */
  data: RecordData;
  /** Fields that a moderator set. No reading changes them. */
  edited: string[];
  /** What the pages changed since publication, waiting for review. */
  revision: Patch;
  /** What the pages changed in edited fields. */
  overruled: Patch;
  /** Flags that a moderator has seen and accepted. */
  accepted: FlagCode[];
  duplicates: string[];
  mergedInto?: string;
}

export interface RecordState extends Standing {
  id: string;
  task: string;
  /** Grows with each change that a moderator can see. */
  version: number;
  sightings: Sighting[];
  /** A moderator has decided on it, so it is never published automatically. */
  moderated?: boolean;
  /** The zone of its source. */
  timezone: string;
  createdAt: string;
  createdAs: Status;
  updatedAt: string;
}

export const EVENTS = "events";
/** The source and the page of imported records. */
export const IMPORT = "import";
/** The last day of what has no end. */
export const NO_END = "9999-12-31";

export function isEvent(record: { task: string }): boolean {
  return record.task === EVENTS;
}

export function eventOf(holder: { data: RecordData }): EventFields {
  return holder.data as EventFields;
}
