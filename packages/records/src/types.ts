import type {
  Notice,
  PageRef,
  ParsedEvent,
  Preview,
  RecordCounts,
  Snapshot,
  SourceConfig,
  TaskConfig,
} from "@vigie/contracts";

/** One record as a model gave it, kept as it came so that it can be applied again with no call. */
export type RawRecord = Record<string, unknown>;

export interface Task {
  name: string;
  config: TaskConfig;
  /** The task's part of the system prompt. It holds neither the date nor the gate, nor how the envelope works. */
  instructions: string;
  /** Plain JSON Schema of one record. */
  recordSchema: Record<string, unknown>;
  /** Whether today's date can change the answer. If not, a reading never expires. */
  usesDate: boolean;
  /**
   * Checks the `records` that a model gave for one document, and drops the nulls of absent fields. Records that cannot
   * be kept at all are described in `dropped`; `problem` means that the answer for this document is unusable.
   */
  validate(records: unknown[]): { records: RawRecord[]; dropped: string[] } | { problem: string };
}

/** All that one page now holds. Records of the page that are not in it have left the page. */
export interface Reading {
  runId: string;
  page: PageRef;
  source: SourceConfig;
  task: Task;
  /** The source's zone, or else the installation's. */
  timezone: string;
  fetchedAt: Date;
  /** The page's whole text, even when only some sections were sent. */
  text: string;
  imageHashes: string[];
  found:
    | { by: "model"; records: RawRecord[] }
    | ({ by: "parser"; events: ParsedEvent[] } & Pick<Snapshot, "fromCalendar" | "unreadable">);
  /** True when instructions, gate and schema are those of the page's previous reading. */
  sameInstructions: boolean;
  /** True when the previous run's answer was already refused as blind: this one is saved, and omissions flagged. */
  acceptBlind: boolean;
}

export type Applied =
  | { kind: "applied"; counts: RecordCounts; notices: Notice[]; notes: string[]; preview?: Preview }
  /** The answer left out all of several known upcoming records that are still in the text. Nothing was written. */
  | { kind: "blind"; reason: string };
