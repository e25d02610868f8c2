import type { Config } from "@vigie/contracts";
import { addDays, dayOf, startOfDay } from "@vigie/runtime";
import { type Db, nextDeadline } from "@vigie/store";
import { sql } from "kysely";
import { OUTCOMES, type OutcomeCounts } from "../runs/outcomes.tsx";
import { STALE_DAYS } from "./headline.ts";

const DAYS_SHOWN = 30;
const QUIET_DAYS = 7;

/** The real runs of one calendar day, summed. */
export interface Day extends OutcomeCounts {
  day: string;
  created: number;
  /** Of full runs only, since reading one source says nothing of the others. */
  failedRuns: number;
  lastGoodAt: Date | null;
  /** False before the very first run. */
  watched: boolean;
}

/** Positions in a list of days, both included. */
export interface Stretch {
  first: number;
  last: number;
}

const NO_RUN = { read: 0, skipped: 0, failed: 0, unread: 0, unreachable: 0, lost: 0, created: 0, failedRuns: 0 };

/** Every one of the last days, today included: a day with no run is the one that matters. */
export async function recentDays(db: Db, timezone: string, now: Date): Promise<Day[]> {
  const days = Array.from({ length: DAYS_SHOWN }, (_, index) => addDays(dayOf(now, timezone), index + 1 - DAYS_SHOWN));
  const starts = days.map((day) => startOfDay(day, timezone));
  const sums = [...OUTCOMES, "created"].map((name) => sql`sum(${sql.ref(name)})::integer as ${sql.ref(name)}`);
  const { rows } = await sql<Omit<Day, "day" | "watched"> & { place: number }>`
    select width_bucket(opened_at, array[${sql.join(starts)}]::timestamptz[]) - 1 as place, ${sql.join(sums)},
      count(*) filter (where scope = 'full' and verdict = 'failed')::integer as "failedRuns",
      max(opened_at) filter (where scope = 'full' and verdict <> 'failed') as "lastGoodAt"
    from runs where not dry_run and opened_at >= ${starts[0]} group by 1`.execute(db);
  const first = await db
    .selectFrom("runs")
    .select("opened_at")
    .where("dry_run", "=", false)
    .orderBy("opened_at")
    .limit(1)
    .executeTakeFirst();
  return days.map((day, place) => ({
    ...(rows.find((row) => row.place === place) ?? { ...NO_RUN, lastGoodAt: null }),
    day,
    watched: first !== undefined && day >= dayOf(first.opened_at, timezone),
  }));
}

function stretchesOf(days: Day[], holds: (day: Day) => boolean): Stretch[] {
  const stretches: Stretch[] = [];
  for (const [place, day] of days.entries()) {
    if (!day.watched || !holds(day)) continue;
    const open = stretches.at(-1);
    if (open?.last === place - 1) open.last = place;
    else stretches.push({ first: place, last: place });
  }
  return stretches;
}

export const lengthOf = ({ first, last }: Stretch) => last - first + 1;

/**
 * Days in a row with no good run, when that was a fault: a run failed or a due one was missed. The days between two
 * weekly runs are not, and neither is a today whose run is still to come.
 */
export function silentStretches(days: Day[], config: Config, overdue: boolean): Stretch[] {
  const isStillToCome = (day: Day) => day === days.at(-1) && day.failedRuns === 0 && !overdue;
  return stretchesOf(days, (day) => day.lastGoodAt === null && !isStillToCome(day)).filter((stretch) => {
    const within = days.slice(stretch.first, stretch.last + 1);
    const [firstDay = "", lastDay = ""] = [within[0]?.day, within.at(-1)?.day];
    if (within.some((day) => day.failedRuns > 0) || (overdue && stretch.last === days.length - 1)) return true;
    const deadline = nextDeadline(config, days[stretch.first - 1]?.lastGoodAt ?? startOfDay(firstDay, config.timezone));
    return deadline ? dayOf(deadline.lateAt, config.timezone) <= lastDay : lengthOf(stretch) >= STALE_DAYS;
  });
}

/** A week or more in which no record was found. */
export function quietStretches(days: Day[]): Stretch[] {
  return stretchesOf(days, (day) => day.created === 0).filter((stretch) => lengthOf(stretch) >= QUIET_DAYS);
}
