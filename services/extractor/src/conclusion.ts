import type { EventOf, ReadCause, Snapshot } from "@vigie/contracts";
import type { RawRecord } from "@vigie/records";
import type { ReadingColumns, Row } from "@vigie/store";
import type { Spent } from "./model/result.ts";
import type { Counters } from "./sections/counters.ts";

/** All that a page now holds, to be applied to its records. */
export interface Holdings {
  snapshot: Snapshot;
  /** A model's records, or for a calendar its judgements of relevance. */
  records: RawRecord[];
  /** Of the earlier whole reading that this one derives from; absent when it is a whole reading itself. */
  freshness?: Pick<ReadingColumns, "read_on" | "settled" | "cost_usd">;
  counters?: Counters;
}

/** What the extractor made of a page, before it is saved. */
export type Conclusion =
  | { kind: "skipped"; reason: string; holdings?: Holdings }
  | (Spent & {
      kind: "read";
      by: "model" | "parser";
      cause: ReadCause;
      holdings: Holdings;
      notes: string[];
      changes?: EventOf<"page.read">["changes"];
    })
  | (Spent & { kind: "failed" | "unread"; reason: string; keptParts?: Row<"kept_parts">["answers"] });
