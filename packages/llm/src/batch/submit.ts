import { groupBy } from "@vigie/contracts";
import { getContents, missingContent, throughOutage } from "@vigie/store";
import type { StatusError } from "../calls/clients.ts";
import type { ModelCall } from "../calls/request.ts";
import { reserveFor } from "../chain/reserve.ts";
import type { Setback } from "../chain/visit.ts";
import { newCallId } from "../spend/ledger.ts";
import type { BatchApi } from "./api.ts";
import { failureOfError, withBatchApi } from "./connect.ts";
import type { Round } from "./deps.ts";
import { afterBar, type BatchRequest, callIdOf, currentDealing, isOverdue, type Progress } from "./progress.ts";
import { turnBack } from "./results.ts";
import { type Job, loadRequests, moveOn, openJob, type Plan, updateJob } from "./tables.ts";

/** Far below what the providers allow, since a job is built in memory. */
const [MAX_REQUESTS, MAX_BYTES] = [1000, 16 * 1024 * 1024];
/** A job that is not full waits for a lull in new requests, though not for ever. */
const [LULL_MS, LONGEST_GATHERING_MS] = [1000, 60_000];
const BUDGET_RECHECK_MS = 5000;

/** The first of the queued requests, oldest first, that make a job; none while more are worth waiting for. */
export function nextLoad(queued: readonly { id: string; bytes: number; queued_at: Date }[], now: Date): string[] {
  let bytes = 0;
  const load = queued.slice(0, MAX_REQUESTS).filter((request, index) => {
    bytes += request.bytes;
    return index === 0 || bytes <= MAX_BYTES;
  });
  const ages = load.map((request) => Math.abs(now.getTime() - request.queued_at.getTime()));
  const isReady =
    load.length < queued.length || Math.min(...ages) >= LULL_MS || Math.max(...ages) >= LONGEST_GATHERING_MS;
  return isReady ? load.map(({ id }) => id) : [];
}

interface Admitted {
  request: BatchRequest;
  call: ModelCall;
  short?: Setback;
}

/** Reserves the most that a request can cost, or says what becomes of it instead. */
async function admit(
  round: Round,
  request: BatchRequest,
  images: Map<string, Uint8Array>,
): Promise<Admitted | Progress> {
  const { id, question, dealings } = request;
  const dealing = currentDealing(request);
  const barred = async (setback: Setback) => {
    // A replica may have reserved for it just before it died.
    await round.budget.release(callIdOf(request));
    return afterBar(request, setback);
  };
  const lost = question.images.find(({ hash }) => !images.has(hash));
  if (lost) return barred({ class: "passed_over", message: missingContent(lost.hash).message });

  const spender = { chain: round, question: { ...question, signal: round.stopping }, size: question.size };
  const allowance = await reserveFor(spender, dealing, callIdOf(request), true);
  if ("class" in allowance) return barred(allowance);
  if ("kind" in allowance) {
    if (!isOverdue(request, round.clock())) return { id, dealings, delayMs: BUDGET_RECHECK_MS };
    return barred({
      class: "budget",
      message: "for a day, other jobs held what is left of the budget; raise budget.monthlyUsd",
    });
  }
  const prompt = {
    ...question.prompt,
    images: question.images.map(({ hash, ...image }) => ({ ...image, bytes: images.get(hash) as Uint8Array })),
  };
  return {
    request,
    call: { provider: dealing.provider, prompt, outputCap: allowance.outputCap },
    short: allowance.short,
  };
}

/** Everything that cannot create a job, and so may fail or be repeated at no cost. */
async function getReady(api: BatchApi, label: string, load: Admitted[]) {
  let after: Plan["after"];
  for await (const { id, createdAt } of api.list()) {
    after = { id, createdAt };
    break;
  }
  const calls = load.map(({ request, call }) => ({ customId: callIdOf(request), call }));
  return { after, create: await api.prepare(label, calls) };
}

/** After any other error the job may exist all the same, and only the provider's list can tell. */
function isRefusal(error: unknown): boolean {
  const status = (error as Partial<StatusError>).reply?.status;
  return status !== undefined && (status === 529 || (status < 500 && status !== 408));
}

function submitJob(round: Round, load: [Admitted, ...Admitted[]]): Promise<void> {
  const { db, env, clock, log, stopping } = round;
  const { provider } = load[0].call;
  return withBatchApi(provider, env, stopping, async (api) => {
    const id = newCallId();
    const ready = await getReady(api, id, load).catch((error: unknown) => ({ error }));
    stopping.throwIfAborted();
    const short = Object.fromEntries(load.flatMap(({ request, short }) => (short ? [[request.id, short]] : [])));
    const plan = { provider, count: load.length, short, after: "after" in ready ? ready.after : undefined };
    const job: Job = { id, plan, remote_id: null, submitted_at: clock(), check_at: clock(), unsure_since: null };
    await openJob(
      db,
      job,
      load.map(({ request }) => request.id),
    );
    if ("error" in ready) return turnBack(round, job, failureOfError(ready.error, provider, env));

    const created = await ready.create().catch((error: unknown) => ({ error }));
    if (typeof created === "string") {
      log.info({ provider: provider.name, job: created, requests: load.length }, "Batch API job submitted");
      return throughOutage(() => updateJob(db, id, { remote_id: created }), log, stopping);
    }
    stopping.throwIfAborted();
    const failure = failureOfError(created.error, provider, env);
    if (isRefusal(created.error)) return turnBack(round, job, failure);
    log.warn({ provider: provider.name, error: failure.message }, "a Batch API job may not have arrived; checking");
  });
}

/** Submits one load of queued requests, a job for each provider. Returns whether any of them got further. */
export async function submitQueued(round: Round): Promise<boolean> {
  const { db, clock } = round;
  const queued = await db
    .selectFrom("batch_requests")
    .select(["id", "bytes", "queued_at"])
    .where("job_id", "is", null)
    .where("answer", "is", null)
    .where("not_before", "<=", clock())
    .orderBy("id")
    .limit(MAX_REQUESTS + 1)
    .execute();
  const ids = nextLoad(queued, clock());
  if (ids.length === 0) return false;
  const requests = await loadRequests(db, ids, null);
  const images = await getContents(
    db,
    requests.flatMap(({ question }) => question.images.map(({ hash }) => hash)),
  );

  const admitted: Admitted[] = [];
  const held: Progress[] = [];
  for (const entry of await Promise.all(requests.map((request) => admit(round, request, images)))) {
    if ("call" in entry) admitted.push(entry);
    else held.push(entry);
  }
  const loads = groupBy(admitted, ({ call }) => JSON.stringify(call.provider));
  await moveOn(db, null, held, [], clock());
  for (const load of loads.values()) await submitJob(round, load);
  return loads.size > 0 || held.some(({ delayMs }) => delayMs === undefined);
}
