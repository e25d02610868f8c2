import { randomUUID } from "node:crypto";
import type { ServiceDeps } from "@vigie/bus";
import { createEvent } from "@vigie/contracts";
import { describeError, repeat, within } from "@vigie/runtime";
import { insertRows } from "@vigie/store";
import type { Outage } from "../close/steadiness.ts";
import { lockIncidents, NO_RUN } from "../incidents/apply.ts";
import { alertOf } from "../messages/explain.ts";
import { type Moment, momentOf } from "../moment.ts";
import { enqueueMessage } from "../outbox/enqueue.ts";
import { MemoryAlarm, type OutageFinding, outageFinding } from "./memory-alarm.ts";
import { clear, raise } from "./observe.ts";

const ELECTION_MS = 3000;

/** An outage of the database that was long enough to tell. `alarm` is absent when another replica tells it. */
interface Unstored {
  id: string;
  finding: OutageFinding;
  alarm?: MemoryAlarm;
}

/** Returns the function to call with what is down. While the database is up, an outage is an incident like another. */
export function outageWatcher(deps: ServiceDeps): (outages: readonly Outage[]) => Promise<void> {
  let unstored: Unstored | undefined;
  return async (outages) => {
    const moment = await momentOf(deps);
    const finding = outageFinding(outages, moment);
    if (outages.some(({ part }) => part === "database")) {
      if (!finding) return;
      unstored ??= await openUnstored(deps, finding, moment);
      return unstored.alarm?.sound(finding, moment);
    }
    if (unstored) await store(deps, unstored, moment);
    unstored = undefined;
    if (finding) await raise(deps.db, finding, moment);
    else if (outages.length === 0) await clear(deps.db, "infrastructure_down", moment);
  };
}

/** With no database to take turns in, the replica whose event is first in the stream sends the alert. */
async function openUnstored({ bus, log }: ServiceDeps, finding: OutageFinding, moment: Moment): Promise<Unstored> {
  const id = randomUUID();
  const isFirst = async () => {
    const body = { incidentId: id, alert: alertOf(finding, moment), subjects: finding.subjects };
    await bus.publish(createEvent("alert.raised", { runId: NO_RUN, time: moment.now, subject: id }, body));
    for await (const event of bus.history({ runId: NO_RUN })) {
      if (event.type !== "alert.raised" || !event.subjects?.includes("database")) continue;
      if (new Date(event.time) >= finding.facts.since) return event.incidentId === id;
    }
    return true;
  };
  const sends = await within(ELECTION_MS, isFirst()).catch((error: unknown) => {
    log.warn({ error: describeError(error) }, "no other monitor can be asked; sending the outage alert from here");
    return true;
  });
  return { id, finding, alarm: sends ? new MemoryAlarm(log) : undefined };
}

/** Once the database is back, the alert becomes an ordinary incident, and ends like one. */
async function store({ db }: ServiceDeps, { id, finding, alarm }: Unstored, moment: Moment): Promise<void> {
  if (!alarm) return;
  const times = { opened_at: finding.facts.since, seen_at: moment.now, notified_at: alarm.notifiedAt ?? null };
  await db.transaction().execute(async (trx) => {
    await lockIncidents(trx);
    await insertRows(trx, "incidents", [{ id, ...alertOf(finding, moment), subjects: finding.facts.parts, ...times }])
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    for (const [channel, { message }] of alarm.unsent) await enqueueMessage(trx, message, [channel], moment.now);
  });
}

/**
 * For a monitor that starts during an outage, and so cannot start at all: alerts when `opening` takes too long, and
 * says when it is over.
 */
export async function alertWhileOpening<Result>(
  deps: Pick<ServiceDeps, "config" | "env" | "clock" | "log">,
  part: Outage["part"],
  opening: Promise<Result>,
): Promise<Result> {
  const outage = { part, since: deps.clock(), error: "no connection since the monitor was started" };
  const alarm = new MemoryAlarm(deps.log);
  const waiting = repeat({ what: "the outage alert", everyMs: 1000, log: deps.log }, async () => {
    const moment = await momentOf(deps);
    const finding = outageFinding([outage], moment);
    if (finding) await alarm.sound(finding, moment);
  });
  const result = await opening.finally(waiting.stop);
  await alarm.standDown(outage.since, await momentOf(deps));
  return result;
}
