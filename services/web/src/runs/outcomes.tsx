import { type Outcome, outcomeSchema, type Verdict } from "@vigie/contracts";
import type { Run } from "@vigie/store";
import { useVisit } from "../ui/document.tsx";
import { numberText } from "../ui/format.ts";
import { Badge, type Tone } from "../ui/parts.tsx";

export const OUTCOMES = outcomeSchema.options;
export type OutcomeCounts = Record<Outcome, number>;

const VERDICT_TONES: Record<Verdict, Tone> = { healthy: "good", degraded: "warn", failed: "bad" };
const OUTCOME_TONES: Record<Outcome, Tone> = {
  read: "good",
  skipped: "plain",
  failed: "bad",
  unread: "bad",
  unreachable: "warn",
  lost: "bad",
};

export const totalOf = (counts: OutcomeCounts) => OUTCOMES.reduce((sum, outcome) => sum + counts[outcome], 0);

/** "3 read, 39 skipped". */
export function countsText(counts: OutcomeCounts): string {
  const present = OUTCOMES.filter((outcome) => counts[outcome] > 0);
  return present.map((outcome) => `${numberText(counts[outcome])} ${outcome}`).join(", ") || "no page";
}

/** Each outcome that occurs, with how many pages come before it in a stacked bar. */
export function stacked(counts: OutcomeCounts) {
  let sum = 0;
  return OUTCOMES.filter((outcome) => counts[outcome] > 0).map((outcome) => {
    const before = sum;
    sum += counts[outcome];
    return { outcome, before, count: counts[outcome] };
  });
}

export const percent = (part: number, whole: number) => `${((100 * part) / Math.max(whole, 1)).toFixed(2)}%`;

export function OutcomeBadge({ outcome }: { outcome: Outcome }) {
  return <Badge tone={OUTCOME_TONES[outcome]}>{outcome}</Badge>;
}

export function VerdictBadge({ run: { summary } }: { run: Run }) {
  return <Badge tone={summary ? VERDICT_TONES[summary.verdict] : "plain"}>{summary?.verdict ?? "running"}</Badge>;
}

/** Always beside the same counts in words. */
export function OutcomeBar({ counts, total = totalOf(counts) }: { counts: OutcomeCounts; total?: number }) {
  return (
    <svg class="bar" aria-hidden="true">
      {stacked(counts).map(({ outcome, before, count }) => (
        <rect class={outcome} x={percent(before, total)} width={percent(count, total)} height="100%" />
      ))}
    </svg>
  );
}

/** "Run now" skips what has not changed; "Read again" pays for a new reading, so it is offered for one source only. */
export function RunButtons({ source }: { source?: string }) {
  return (
    <form method="post" action={`${useVisit().base}/runs`} class="row">
      {source !== undefined && <input type="hidden" name="source" value={source} />}
      <button type="submit">Run now</button>
      {source !== undefined && (
        <button type="submit" name="force" value="true" title="Sends it to the model even if nothing has changed">
          Read again
        </button>
      )}
    </form>
  );
}
