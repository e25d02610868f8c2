import { counted } from "@vigie/contracts";
import { DAY_MS } from "@vigie/runtime";
import type { CrawlHealth } from "@vigie/store";
import { countsText } from "../runs/outcomes.tsx";
import { durationText, instantText, relativeText } from "../ui/format.ts";
import type { Tone } from "../ui/parts.tsx";

/** With no schedule nothing is ever overdue, but an old success must not pass for today's. */
export const STALE_DAYS = 3;

interface Headline {
  tone: Tone;
  /** Whether the last run really read the pages. */
  sentence: string;
  detail: string;
}

export function headline(health: CrawlHealth, now: Date, timezone: string): Headline {
  const { lastRun, lastGoodRun, dueAt } = health;
  const since = (time: Date) => durationText(now.getTime() - time.getTime());
  const lastGood = lastGoodRun
    ? `The last good run was on ${instantText(lastGoodRun.openedAt, timezone)}.`
    : "No run has succeeded yet.";
  if (health.overdue && dueAt) {
    const silence = lastGoodRun
      ? `No full run has looked for ${since(lastGoodRun.openedAt)}`
      : "No full run has looked yet";
    const sentence = `${silence}: the one due on ${instantText(dueAt, timezone)} never started.`;
    return { tone: "bad", sentence, detail: lastGood };
  }
  const next = dueAt ? `The next run is due ${relativeText(dueAt < now ? now : dueAt, now)}.` : "No run is scheduled.";
  if (!lastRun)
    return { tone: "plain", sentence: "Nothing has been read yet: no full run has finished.", detail: next };

  const { pages } = lastRun;
  const subject = `The last run, ${relativeText(lastRun.openedAt, now)},`;
  if (health.failed) {
    const silentMs = lastGoodRun ? now.getTime() - lastGoodRun.openedAt.getTime() : 0;
    const sentence =
      silentMs >= 2 * DAY_MS
        ? `The pages have not been properly read for ${durationText(silentMs)}: the last run failed too (${countsText(pages)}).`
        : `${subject} failed to read the pages: ${countsText(pages)}.`;
    return { tone: "bad", sentence, detail: `${lastGood} ${next}` };
  }
  const checked = pages.read + pages.skipped;
  const share = checked === pages.total ? (checked > 1 ? "all " : "") : `only ${checked} of `;
  const stale = !dueAt && now.getTime() - lastRun.openedAt.getTime() >= STALE_DAYS * DAY_MS;
  return {
    tone: stale || lastRun.summary?.verdict !== "healthy" ? "warn" : "good",
    sentence: `${subject} checked ${share}${counted(pages.total, "page")}: ${countsText(pages)}.`,
    detail: `It found ${counted(lastRun.records.created, "new record")}. ${next}`,
  };
}
