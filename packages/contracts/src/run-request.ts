import { randomBytes } from "node:crypto";
import type { z } from "zod";
import { createEvent, type EventOf, runRequestSchema } from "./events.ts";
import { runIdAt } from "./ids.ts";

/** The event that starts a run. Its id is new each time, unless one is given. */
export function runRequested(
  request: z.input<typeof runRequestSchema>,
  now: Date,
  runId = runIdAt(now, randomBytes(3).toString("hex")),
): EventOf<"run.requested"> {
  return createEvent("run.requested", { runId, time: now }, { request: runRequestSchema.parse(request) });
}
