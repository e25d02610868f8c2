import type { Attempt } from "@vigie/contracts";
import type { RawRecord } from "@vigie/records";

export interface Spent {
  attempts: Attempt[];
  costUsd: number;
}

export type Finding =
  { kind: "read"; records: RawRecord[]; dropped: string[] } | { kind: "failed" | "unread"; reason: string };

/** What came of asking about one document, or about all the parts of one page. */
export type Result = Spent & Finding;

export const NOTHING_SPENT: Spent = { attempts: [], costUsd: 0 };

/** Attempts with the same provider and result become one, so that a page of many parts keeps a short history. */
function totalSpent(all: readonly Spent[]): Spent {
  const merged = new Map<string, Attempt>();
  for (const attempt of all.flatMap(({ attempts }) => attempts)) {
    const key = `${attempt.provider}\n${attempt.result}`;
    const { calls = 0, latencyMs = 0 } = merged.get(key) ?? {};
    merged.set(key, { ...attempt, calls: calls + attempt.calls, latencyMs: latencyMs + attempt.latencyMs });
  }
  return { attempts: [...merged.values()], costUsd: all.reduce((sum, { costUsd }) => sum + costUsd, 0) };
}

/** A page is read only if every part is. */
export function combine(parts: readonly Result[], earlier: Spent = NOTHING_SPENT): Result {
  const spent = totalSpent([earlier, ...parts]);
  const missing = parts.find(({ kind }) => kind === "unread") ?? parts.find(({ kind }) => kind === "failed");
  if (missing) return { ...missing, ...spent };
  const read = parts.filter((part) => part.kind === "read");
  return {
    ...spent,
    kind: "read",
    records: read.flatMap((part) => part.records),
    dropped: read.flatMap((part) => part.dropped),
  };
}
