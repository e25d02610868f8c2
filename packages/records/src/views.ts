import type { FieldChange, Flag, FlagCode, RecordData, Status } from "./record.ts";

export interface SourceLink {
  source: string;
  url: string;
  /** The page no longer shows the record. */
  gone: boolean;
  /** The address is a calendar's, which is often its only password. */
  fromCalendar?: boolean;
}

/** A run of text, marked when it is part of the evidence. */
export interface Segment {
  text: string;
  marked: boolean;
}

export interface Evidence extends SourceLink {
  quote?: string;
  /** The page's text around the quote. Empty when the quote is not in the text. */
  excerpt: Segment[];
  imageHashes: string[];
}

export interface RecordView {
  id: string;
  task: string;
  status: Status;
  /** Give it back with a decision, which is refused if the record has changed since. */
  version: number;
  /** The event's title, or a custom record's first values. */
  title: string;
  /** Of the first link. */
  source: string;
  url: string;
  links: SourceLink[];
  /** For a published record, the published version. An event's data always has its `timezone`. */
  data: RecordData;
  flags: Flag[];
  needsReview: boolean;
  /** The waiting revision's difference; empty when none waits. */
  revision: FieldChange[];
  editedFields: string[];
  duplicateIds: string[];
  evidence: Evidence[];
  /** Posters, from every page that shows the record. */
  imageHashes: string[];
  /** For a series whose page gives no end: the last day to show. It moves on each day while the page says so. */
  horizon?: string;
  /** Counts public changes from 1; 0 if it was never published. */
  publicRevision: number;
  publicChangedAt?: Date;
  /** The record that took this one's place. Such a record is `rejected`, and is in no list. */
  mergedInto?: string;
  createdAt: Date;
  updatedAt: Date;
}

export interface HistoryEntry {
  recordId: string;
  at: Date;
  /** `created`, `revised` and `published` are a page's doing; the rest are decisions. */
  action: "created" | "revised" | "published" | "imported" | Decision["action"] | "undo";
  /** A moderator's name, or a source's key. */
  actor: string;
  /** What `undo` takes. */
  decisionId?: string;
  undone: boolean;
  /** The record's title and status after this step. */
  title: string;
  status: Status | "merged";
  changes: FieldChange[];
}

export interface RecordDetail extends RecordView {
  duplicates: RecordView[];
  /** Newest first. */
  history: HistoryEntry[];
}

export interface RecordFilter {
  status?: Status;
  source?: string;
  task?: string;
  /** `any` takes every flagged record. */
  flag?: FlagCode | "any";
  /** Pending records, waiting revisions and new flags on published records, unless the event has ended. */
  needsReview?: boolean;
  /** Words that must all occur in the title, place or organiser, or in a custom record's values. */
  search?: string;
  /** Default: both. Custom records are always current. */
  when?: "current" | "ended";
}

/** A record as a moderator saw it. With no `version`, whatever stands now is decided on. */
export interface Target {
  id: string;
  version?: number;
}

export type Decision = Target &
  (
    | {
        /**
         * `approve` publishes, with the waiting revision. `dismiss` drops that revision and keeps the published
         * version. `reopen` makes it pending again. `reject-like` also rejects the title's future dates on its source.
         */
        action: "approve" | "reject" | "reject-like" | "dismiss" | "reopen";
      }
    /** Null or an empty text removes a field. */
    | { action: "edit"; changes: RecordData }
    /** `into` is kept, and gains this record's links. */
    | { action: "merge"; into: Target }
  );

export type Refusal = { kind: "conflict" | "not_found" | "invalid"; id: string; message: string };

export interface Decided {
  /** What `undo` takes. Absent when nothing changed. */
  decisionId?: string;
  /** Every record that changed, as it now stands. */
  changed: RecordView[];
  refused: Refusal[];
}

export interface Occurrence {
  title: string;
  /** ISO 8601 with an offset, or a date for an all-day event. */
  start: string;
  /** In the same form. For an all-day event, its last day. */
  end?: string;
  allDay: boolean;
  /** The wall-clock start that the series gives, which stays the same when this occurrence is moved. */
  recurrenceId: string;
  startsAt: Date;
  /** The first instant after it; `startsAt` for a time with no end. */
  endsAt: Date;
  venue?: string;
  description?: string;
  state?: "cancelled" | "postponed";
}

export interface AgendaEntry extends Occurrence {
  recordId: string;
  record: RecordView;
}

export interface PublicChange {
  /** Give the last one back to `changesSince`. */
  cursor: number;
  id: string;
  task: string;
  revision: number;
  at: Date;
  /** Absent when it was withdrawn: rejected, reopened, merged or purged. */
  record?: RecordView;
}
