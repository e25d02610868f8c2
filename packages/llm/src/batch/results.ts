import type { LlmCall } from "@vigie/store";
import { type Failure, type Reply, unusable } from "../calls/reply.ts";
import { likelyUsage } from "../providers/fit.ts";
import { ledgerEntry } from "../spend/ledger.ts";
import type { RemoteJob } from "./api.ts";
import { cleaned } from "./connect.ts";
import type { Round } from "./deps.ts";
import { afterRefusal, afterResult, type BatchRequest, callIdOf, currentDealing, type Progress } from "./progress.ts";
import { dropJob, idsInJob, type Job, loadJobs, loadRequests, moveOn } from "./tables.ts";

const SLICE = 100;

export const requestIdOf = (customId: string) => customId.slice(0, customId.lastIndexOf("-"));

function entryOf({ clock }: Round, request: BatchRequest, failure: Failure | undefined, usage?: Reply["usage"]) {
  const { question } = request;
  const { provider, calls } = currentDealing(request);
  return ledgerEntry({
    id: callIdOf(request),
    time: clock(),
    question,
    provider,
    result: failure?.class ?? "answered",
    message: failure?.message,
    retries: calls,
    latencyMs: 0,
    usage: usage === "unknown" ? likelyUsage(question.size) : usage,
    estimated: usage === "unknown",
    discounted: true,
  });
}

/** A reply that was taken in before, or never asked for, changes nothing. */
async function takeIn(round: Round, job: Job, ids: string[], replyTo: (customId: string) => Reply | undefined) {
  const { db, env, clock } = round;
  const moves: Progress[] = [];
  const calls: LlmCall[] = [];
  for (const request of await loadRequests(db, ids, job.id)) {
    const reply = replyTo(callIdOf(request));
    if (!reply) continue;
    const judged = reply.failure
      ? { failure: reply.failure }
      : await round.accept(request.question.context, reply.answer);
    const problem = "value" in judged ? undefined : "problem" in judged ? unusable(judged.problem) : judged.failure;
    const failure = problem && cleaned(problem, job.plan.provider, env);
    const entry = entryOf(round, request, failure, reply.usage);
    const setback = (failure?.tooLarge === "output" && job.plan.short[request.id]) || failure;
    moves.push(afterResult(request, setback ? { setback } : (judged as { value: unknown }), entry.cost_usd));
    calls.push(entry);
  }
  await moveOn(db, job.id, moves, calls, clock());
}

/** Ends a job. The requests still in it get this reply. */
export async function endJob(round: Round, job: Job, reply: Reply): Promise<void> {
  const ids = await idsInJob(round.db, job.id);
  for (let from = 0; from < ids.length; from += SLICE)
    await takeIn(round, job, ids.slice(from, from + SLICE), () => reply);
  await dropJob(round.db, job.id);
}

/** Queues again, for this provider or the next, the requests of a job that the provider did not take on. */
export async function turnBack(round: Round, job: Job, failure: Failure): Promise<void> {
  const { db, clock, log, budget } = round;
  const { name } = job.plan.provider;
  log.warn({ provider: name, class: failure.class, error: failure.message }, "a Batch API job was not accepted");
  const othersAtWork = (await loadJobs(db)).some(({ id, plan }) => id !== job.id && plan.provider.name === name);
  const requests = await loadRequests(db, await idsInJob(db, job.id), job.id);
  await Promise.all(requests.map((request) => budget.release(callIdOf(request))));
  const moves = requests.map((request) => afterRefusal(request, failure, othersAtWork, clock()));
  // It was one call, however many requests it held.
  const calls = requests.slice(0, 1).map((request) => entryOf(round, request, failure));
  await moveOn(db, job.id, moves, calls, clock());
  await dropJob(db, job.id);
}

/** Takes in the results of a job that has ended, a slice at a time. After a crash it starts again, at no cost. */
export async function collect(round: Round, job: Job, remote: RemoteJob): Promise<void> {
  const replies = new Map<string, Reply>();
  const flush = async () => {
    await takeIn(round, job, [...replies.keys()].map(requestIdOf), (customId) => replies.get(customId));
    replies.clear();
  };
  for await (const { customId, reply } of remote.results()) {
    if (replies.set(customId, reply).size >= SLICE) await flush();
  }
  await flush();
  const failure = remote.failure ?? { class: "transient", message: "the job's results leave this request out" };
  if (failure.class === "transient") return endJob(round, job, { failure });
  return turnBack(round, job, cleaned(failure, job.plan.provider, round.env));
}
