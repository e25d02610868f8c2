import { dayOf, startOfDay } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { type RawBuilder, sql } from "kysely";
import { monthAround } from "./calendar.ts";
import { SUMS } from "./ledger.ts";

/** The month's spend, reservations past their time included, as an expression. It reads the sums, not the ledger. */
export function monthSpendSql(now: Date, timezone: string): RawBuilder<number> {
  const { from, to } = monthAround(dayOf(now, timezone));
  const [start, end] = [startOfDay(from, timezone), startOfDay(to, timezone)];
  return sql`(select coalesce(sum(cost_usd), 0) from llm_spend where slot >= ${start} and slot < ${end})
    + (select coalesce(sum(usd), 0) from llm_reservations where expires_at <= ${now} and expires_at >= ${start})`;
}

/** USD counted against the budget of the calendar month that `now` is in. */
export async function monthSpend(db: Db, now: Date, timezone: string): Promise<number> {
  const { usd } = await db.selectNoFrom(monthSpendSql(now, timezone).as("usd")).executeTakeFirstOrThrow();
  return usd;
}

export interface SpendQuery {
  by: "day" | "source" | "model";
  /** A calendar day in `timezone`, or an instant, which counts to the quarter of an hour. */
  from: string | Date;
  /** Excluded. */
  to: string | Date;
  timezone: string;
}

export interface Spend {
  /** The day, the source's key or the model's id. */
  key: string;
  /** Only by model. */
  provider?: string;
  /** Counts are fractions where sources shared a request. */
  calls: number;
  retries: number;
  failures: number;
  inputTokens: number;
  cacheReadTokens: number;
  outputTokens: number;
  /** Of all the calls together. */
  latencyMs: number;
  costUsd: number;
  /** The part of `costUsd` whose tokens were not reported. */
  estimatedUsd: number;
  /** The part of `costUsd` that stands in for an unknown price. Show it as unknown. */
  unpricedUsd: number;
}

const camelCase = (name: string) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
const TOTALS = sql.raw(`${Object.keys(SUMS).map((name) => `sum(${name}) as "${camelCase(name)}"`)}`);

/** Days come in order, and only those with a call; sources and models come dearest first. */
export async function spendBy(db: Db, { by, from, to, timezone }: SpendQuery): Promise<Spend[]> {
  const instant = (bound: string | Date) => (typeof bound === "string" ? startOfDay(bound, timezone) : bound);
  const during = sql`slot >= ${instant(from)} and slot < ${instant(to)}`;
  if (by !== "day") {
    const query =
      by === "source"
        ? sql<Spend>`select source as key, ${TOTALS} from llm_source_spend where ${during} group by source`
        : sql<Spend>`select model as key, provider, ${TOTALS} from llm_spend where ${during} group by provider, model`;
    return (await sql<Spend>`${query} order by "costUsd" desc, key`.execute(db)).rows;
  }
  type Sums = Omit<Spend, "key" | "provider">;
  const { rows } = await sql<Sums & { slot: Date }>`select slot, ${TOTALS}
    from llm_spend where ${during} group by slot order by slot`.execute(db);
  // Days are cut here, since the database may not know the zone by the same name.
  const days = new Map<string, Spend>();
  for (const { slot, ...sums } of rows) {
    const key = dayOf(slot, timezone);
    const day = days.get(key);
    if (!day) days.set(key, { key, ...sums });
    else for (const name of Object.keys(sums) as (keyof Sums)[]) day[name] += sums[name];
  }
  return [...days.values()];
}

/** Whether part of a run's cost is counted at the stand-in for an unknown price. */
export async function hasUnpricedCalls(db: Db, runId: string): Promise<boolean> {
  const calls = db
    .selectFrom("llm_calls")
    .select("id")
    .where("run_id", "=", runId)
    .where("cost_basis", "=", sql.lit("unpriced"));
  return (await calls.limit(1).executeTakeFirst()) !== undefined;
}
