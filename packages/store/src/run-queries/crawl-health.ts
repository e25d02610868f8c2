import { alertSettings, type Config } from "@vigie/contracts";
import { Cron } from "croner";
import type { Db } from "../database.ts";
import { newestRuns, type Run, runOfRow } from "./runs.ts";

const HOUR_MS = 3_600_000;
const MIN_GRACE_MS = 5000;

type Expectation = Pick<Config, "schedule" | "timezone" | "alerts">;

export interface CrawlHealth {
  /** The latest full, real run that was closed. */
  lastRun?: Run;
  /** The latest such run that did not fail. */
  lastGoodRun?: Run;
  /** Whether `lastRun` failed. */
  failed: boolean;
  overdue: boolean;
  /** When the next full run is, or was, to start. Absent when nothing says that one should. */
  dueAt?: Date;
}

/** Changes whenever the times at which runs are expected do. */
export function expectationKey(config: Expectation): string {
  return JSON.stringify([config.schedule, config.timezone, alertSettings(config).expectRunEveryHours]);
}

/** The first run expected after `since`. Its grace is a quarter of the time between two runs, an hour at most. */
export function nextDeadline(config: Expectation, since: Date): { dueAt: Date; lateAt: Date } | undefined {
  const hours = alertSettings(config).expectRunEveryHours;
  const series = [
    config.schedule === undefined ? [] : new Cron(config.schedule, { timezone: config.timezone }).nextRuns(2, since),
    hours === undefined ? [] : [1, 2].map((count) => new Date(since.getTime() + count * hours * HOUR_MS)),
  ];
  const deadlines = series.flatMap(([dueAt, following]) => {
    if (!dueAt) return [];
    const intervalMs = (following?.getTime() ?? Number.POSITIVE_INFINITY) - dueAt.getTime();
    return { dueAt, lateAt: new Date(dueAt.getTime() + Math.min(Math.max(intervalMs / 4, MIN_GRACE_MS), HOUR_MS)) };
  });
  return deadlines.sort((a, b) => a.lateAt.getTime() - b.lateAt.getTime())[0];
}

/** Only full, real runs count. Before the first of them, the wait counts from when the monitor first expected one. */
export async function crawlHealth(db: Db, config: Expectation, now: Date): Promise<CrawlHealth> {
  const full = newestRuns(db).where("scope", "=", "full").where("dry_run", "=", false).limit(1);
  const last = await full.where("verdict", "is not", null).executeTakeFirst();
  const failed = last?.verdict === "failed";
  const good = failed ? await full.where("verdict", "!=", "failed").executeTakeFirst() : last;
  const started = await full.where("started_at", "is not", null).executeTakeFirst();
  const mark = await db
    .selectFrom("monitor_marks")
    .select("time")
    .where("name", "=", "expected_runs")
    .where("value", "=", expectationKey(config))
    .executeTakeFirst();
  const since = Math.max(started?.started_at?.getTime() ?? 0, mark?.time.getTime() ?? 0);
  const deadline = nextDeadline(config, since > 0 ? new Date(since) : now);
  return {
    lastRun: last && runOfRow(last),
    lastGoodRun: good && runOfRow(good),
    failed,
    overdue: deadline !== undefined && now >= deadline.lateAt,
    dueAt: deadline?.dueAt,
  };
}
