import type { ServiceDeps } from "@vigie/bus";
import { crawlHealth, type Db, expectationKey } from "@vigie/store";
import type { Steadiness } from "../close/steadiness.ts";
import { MAX_PROOFS } from "../judge/judge-run.ts";
import type { Moment } from "../moment.ts";
import { sendDigestIfDue } from "./digest.ts";
import { markedSince } from "./marks.ts";
import { clear, raise } from "./observe.ts";

/** After a start or an outage, a fetcher makes up the run that it missed. That takes seconds, and needs no alarm. */
const MAKE_UP_SECONDS = 10;

/** Looks for what no run can report. */
export async function watch(deps: ServiceDeps, steadiness: Steadiness): Promise<void> {
  const { config, problem } = await deps.config();
  const moment = { config, env: deps.env, now: deps.clock() };
  await watchRuns(deps.db, steadiness, moment);
  await watchConfig(deps.db, problem, moment);
  await sendDigestIfDue(deps.db, moment);
}

function watchConfig(db: Db, problem: string | undefined, moment: Moment): Promise<void> {
  if (problem === undefined) return clear(db, "config_invalid", moment);
  const proofs = problem.split("\n", MAX_PROOFS).map((line) => {
    const [place = "", ...rest] = line.split(": ");
    return rest.length > 0 ? { label: place, text: rest.join(": ") } : { label: "configuration", text: line };
  });
  return raise(db, { kind: "config_invalid", level: "critical", facts: {}, proofs }, moment);
}

async function watchRuns(db: Db, steadiness: Steadiness, moment: Moment): Promise<void> {
  const { config, now } = moment;
  // Stored as soon as runs are expected, so that the very first one can be missed too.
  await markedSince(db, "expected_runs", expectationKey(config), now);
  const health = await crawlHealth(db, config, now);
  // While runs are expected, the one that ends the alert says so in its own message.
  if (!health.dueAt) return clear(db, "run_missing", moment);
  if (!health.overdue || steadiness.steadySeconds() < MAKE_UP_SECONDS || !(await steadiness.hasCaughtUp())) return;
  // The run may have been in the backlog at the first look.
  const { overdue, dueAt, lastRun } = await crawlHealth(db, config, now);
  if (!overdue || !dueAt) return;
  const facts = { dueAt, lastRunAt: lastRun?.startedAt };
  await raise(db, { kind: "run_missing", level: "critical", facts, proofs: [] }, moment, dueAt);
}
