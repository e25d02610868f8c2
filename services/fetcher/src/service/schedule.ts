import type { ServiceDeps } from "@vigie/bus";
import { runIdAt, runRequested } from "@vigie/contracts";
import { type Running, repeat } from "@vigie/runtime";
import { Cron } from "croner";

/** The last tick after `since`, up to `now`. Of several that were missed, only the last is made up. */
function dueTick(cron: Cron, since: Date, now: Date): Date | undefined {
  const next = cron.nextRun(since);
  if (!next || next > now) return undefined;
  const [last = next] = cron.previousRuns(1, now);
  return new Date(Math.max(last.getTime(), next.getTime()));
}

/** A tick names its run, so every fetcher that sees it asks for the same run, which starts once. */
async function requestDueRun({ db, bus, clock, log, config }: ServiceDeps): Promise<void> {
  const { schedule, timezone } = (await config()).config;
  if (schedule === undefined) return;
  const [key, now] = [`${schedule} ${timezone}`, clock()];
  const known = await db.selectFrom("schedules").selectAll().where("schedule", "=", key).executeTakeFirst();
  const tick = known && dueTick(new Cron(schedule, { timezone }), known.requested_until, now);
  if (known && !tick) return;
  if (tick) {
    const request = runRequested({ trigger: "schedule" }, now, runIdAt(tick, "cron"));
    await bus.publish(request);
    log.info({ runId: request.runId, tick }, "scheduled run requested");
  }
  // Written after the request, so that a crash repeats the request instead of losing it.
  await db
    .insertInto("schedules")
    .values({ schedule: key, requested_until: now })
    .onConflict((conflict) => conflict.column("schedule").doUpdateSet({ requested_until: now }))
    .execute();
}

export function followSchedule(deps: ServiceDeps): Running {
  return repeat({ what: "the schedule", everyMs: 1000, log: deps.log }, () => requestDueRun(deps));
}
