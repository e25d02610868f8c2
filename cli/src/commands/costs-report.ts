import type { Config, ReadCause } from "@vigie/contracts";
import { monthAround, type Spend, settleAbandoned, spendBy } from "@vigie/llm";
import { addDays, dayOf, daysBetween, startOfDay } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { sql } from "kysely";

/** A page that keeps changing. `fruitful` counts the readings that created or revised a record. */
export interface RestlessPage {
  source: string;
  url: string;
  runs: number;
  reads: number;
  fruitful: number;
  costUsd: number;
  /** A line that came with its latest change. */
  example: string | null;
}

export interface CostReport {
  month: string;
  timezone: string;
  /** What counts against the budget: `estimatedUsd` and `unpricedUsd` are parts of it. */
  spentUsd: number;
  estimatedUsd: number;
  unpricedUsd: number;
  budgetUsd: number | null;
  /** Null for any month but the present one. */
  projection: { usd: number; usdPerDay: number; overDays: number } | null;
  skipped: { pages: number; savedUsd: number };
  byDay: Spend[];
  bySource: Spend[];
  byModel: Spend[];
}

/** What advice is drawn from: the last weeks, even when the month has just begun. */
export interface Recent {
  byModel: Spend[];
  bySource: Spend[];
  byCause: { cause: ReadCause; pages: number; costUsd: number }[];
  restless: RestlessPage[];
}

export const RECENT_DAYS = 28;

export const sumOf = <Key extends string>(rows: Record<Key, number>[], key: Key) =>
  rows.reduce((sum, row) => sum + row[key], 0);

/** The rest of the month at the daily mean of `recent`, counted from its first day with a call. */
export function project(spentUsd: number, recent: Pick<Spend, "key" | "costUsd">[], today: string) {
  const overDays = daysBetween(recent[0]?.key ?? today, today) + 1;
  const usdPerDay = sumOf(recent, "costUsd") / overDays;
  return { usd: spentUsd + usdPerDay * (daysBetween(today, monthAround(today).to) - 1), usdPerDay, overDays };
}

interface Period {
  from: string;
  to: string;
  timezone: string;
}

function realRuns(db: Db, { from, to, timezone }: Period) {
  return db
    .selectFrom("runs")
    .where("dry_run", "=", false)
    .where("opened_at", ">=", startOfDay(from, timezone))
    .where("opened_at", "<", startOfDay(to, timezone));
}

async function recentUse(db: Db, period: Period): Promise<Recent> {
  const pages = db.selectFrom("run_pages").where("run_id", "in", realRuns(db, period).select("id"));
  const changed = sql`cause = 'changed' and by = 'model'`;
  const reads = sql<number>`count(*) filter (where ${changed})::int`;
  return {
    byModel: await spendBy(db, { by: "model", ...period }),
    bySource: await spendBy(db, { by: "source", ...period }),
    byCause: await pages
      .where("by", "=", "model")
      .where("cause", "is not", null)
      .groupBy("cause")
      .select(["cause", sql<number>`count(*)::int`.as("pages"), sql<number>`sum(cost_usd)`.as("costUsd")])
      .$narrowType<{ cause: ReadCause }>()
      .execute(),
    restless: await pages
      .groupBy(["page_id", "source", "url"])
      .having(reads, ">=", 5)
      .select([
        "source",
        "url",
        sql<number>`count(*)::int`.as("runs"),
        reads.as("reads"),
        sql<number>`count(*) filter (where ${changed} and created + updated > 0)::int`.as("fruitful"),
        sql<number>`sum(cost_usd) filter (where ${changed})`.as("costUsd"),
        sql<string | null>`(array_agg(changes->'added'->>0 order by time desc) filter (where ${changed}))[1]`.as(
          "example",
        ),
      ])
      .orderBy("costUsd", "desc")
      .limit(200)
      .execute(),
  };
}

/** `month` is `YYYY-MM`; the present one when absent. */
export async function gatherCosts(db: Db, { timezone, budget }: Config, now: Date, month?: string) {
  await settleAbandoned(db, now);
  const today = dayOf(now, timezone);
  const period = { ...monthAround(month ?? today), timezone };
  const isPresent = period.from <= today && today < period.to;
  const end = isPresent ? addDays(today, 1) : period.to;
  const lately = { from: addDays(end, -RECENT_DAYS), to: end, timezone };
  const byDay = await spendBy(db, { by: "day", ...period });
  const spentUsd = sumOf(byDay, "costUsd");
  const report: CostReport = {
    month: period.from.slice(0, 7),
    timezone,
    spentUsd,
    estimatedUsd: sumOf(byDay, "estimatedUsd"),
    unpricedUsd: sumOf(byDay, "unpricedUsd"),
    budgetUsd: budget.monthlyUsd ?? null,
    projection: isPresent ? project(spentUsd, await spendBy(db, { by: "day", ...lately }), today) : null,
    skipped: await realRuns(db, period)
      .select([
        sql<number>`coalesce(sum(skipped), 0)::float8`.as("pages"),
        sql<number>`coalesce(sum(saved_usd), 0)`.as("savedUsd"),
      ])
      .executeTakeFirstOrThrow(),
    byDay,
    bySource: await spendBy(db, { by: "source", ...period }),
    byModel: await spendBy(db, { by: "model", ...period }),
  };
  return { report, recent: await recentUse(db, lately) };
}
