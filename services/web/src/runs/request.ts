import { type RunRequest, runIdAt, runRequested, UsageError } from "@vigie/contracts";
import { describeError, pause, within } from "@vigie/runtime";
import { getRun, type Run, throughOutage } from "@vigie/store";
import { HTTPException } from "hono/http-exception";
import type { Visit } from "../context.ts";
import { notFound } from "../errors.tsx";

const POLL_MS = 200;
/** A live monitor tallies a request, and closes an idle run, well within this. */
const MONITOR_PATIENCE_MS = 60_000;
const PUBLISH_PATIENCE_MS = 10_000;

/** Returns the run's id. Only configured sources can be asked for, so the token cannot aim the fetcher elsewhere. */
export async function requestRun(visit: Visit, request: Pick<RunRequest, "sources" | "force">): Promise<string> {
  const keys = new Set(visit.config.sources.map((source) => source.key));
  const unknown = request.sources.find((key) => !keys.has(key));
  if (unknown !== undefined) throw new UsageError(`No source has the key "${unknown}".`);
  const event = runRequested({ ...request, trigger: "web" }, visit.now);
  try {
    await within(PUBLISH_PATIENCE_MS, visit.publish(event));
  } catch (error) {
    visit.log.error({ error: describeError(error) }, "a run could not be requested");
    throw new HTTPException(503, { message: "The message bus did not confirm the request, so the run may not start." });
  }
  return event.runId;
}

/** Undefined for a run that was asked for a moment ago, as its id tells, and that the monitor has yet to tally. */
export async function findRun({ db, now }: Visit, id: string): Promise<Run | undefined> {
  const run = await getRun(db, id);
  const isRecent = id > runIdAt(new Date(now.getTime() - MONITOR_PATIENCE_MS), "") && id < runIdAt(now, "~");
  if (!run && !isRecent) throw notFound("run, or no monitor has reported on it");
  return run;
}

/** Resolves once the run has a verdict. Every other ending is a 503: the caller must not take it for a success. */
export async function waitForVerdict(visit: Visit, id: string, callerLeft: AbortSignal): Promise<Run> {
  const { db, clock, config, log, stopping } = visit;
  const signal = AbortSignal.any([stopping, callerLeft]);
  while (!signal.aborted) {
    const run = await throughOutage(() => getRun(db, id), log, AbortSignal.timeout(MONITOR_PATIENCE_MS));
    if (run?.summary) return run;
    const dueMs = run ? run.lastEventAt.getTime() + config.run.idleSeconds * 1000 : visit.now.getTime();
    if (clock().getTime() > dueMs + MONITOR_PATIENCE_MS) {
      throw new HTTPException(503, { message: `No monitor has judged run ${id}, so nobody knows if it was read.` });
    }
    await pause(POLL_MS, signal);
  }
  throw new HTTPException(503, { message: `The web service stopped before run ${id} was judged.` });
}
