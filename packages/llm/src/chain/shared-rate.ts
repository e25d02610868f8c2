import { grouped } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { sql } from "kysely";
import { TURN_HORIZON_MS } from "./throttle.ts";

/** Calls are spaced a little wider than the limit, since they never arrive quite as evenly as they leave. */
const MARGIN = 1.03;

/** `at` is the time of the turn, or else when it is worth asking again. */
export type Turn = { granted: boolean; at: number };

/**
 * Hands out evenly spaced turns at a provider, over all replicas, in one statement for each group of callers.
 * Times are those of the machine, like the timers that wait for them, so replicas' clocks should agree.
 */
export function sharedRate(db: Db, provider: string, requestsPerMinute: number): () => Promise<Turn> {
  const gapMs = (60_000 / requestsPerMinute) * MARGIN;
  const claim = grouped(async (callers: readonly null[]) => {
    const now = Date.now();
    const number = (value: number) => sql`${value}::float8`;
    const [gap, horizon] = [number(gapMs), number(now + TURN_HORIZON_MS)];
    const after = (first: unknown) =>
      sql`${first} + ${gap} * greatest(0, least(${number(callers.length)}, floor((${horizon} - ${first}) / ${gap}) + 1))`;
    // A next turn that no replica could have set is left from a slower rate, or from a clock that was put back.
    const latest = number(now + 2 * TURN_HORIZON_MS + gapMs + 10_000);
    const first = sql`case when llm_turns.next_ms > ${latest} then ${number(now + gapMs)}
      else greatest(llm_turns.next_ms, ${number(now)}) end`;
    const { first_ms: firstMs, next_ms: nextMs } = await db
      .insertInto("llm_turns")
      .values({ provider, first_ms: now, next_ms: sql`${after(number(now))}` })
      .onConflict((conflict) =>
        conflict.column("provider").doUpdateSet({ first_ms: sql`${first}`, next_ms: sql`${after(first)}` }),
      )
      .returning(["first_ms", "next_ms"])
      .executeTakeFirstOrThrow();
    const granted = Math.round((nextMs - firstMs) / gapMs);
    return callers.map((_, index) =>
      index < granted
        ? { granted: true, at: firstMs + index * gapMs }
        : { granted: false, at: nextMs - TURN_HORIZON_MS },
    );
  });
  return () => claim(null);
}
