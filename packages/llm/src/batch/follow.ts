import { isStoreOutage } from "@vigie/store";
import type { BatchApi, RemoteJob } from "./api.ts";
import { failureOfError, withBatchApi } from "./connect.ts";
import type { Round } from "./deps.ts";
import { collect, endJob, requestIdOf, turnBack } from "./results.ts";
import { type Job, loadJobs, loadRequests, updateJob } from "./tables.ts";

const HOUR_MS = 3_600_000;
/** Providers end a job after 24 hours. */
const LONGEST_JOB_MS = 25 * HOUR_MS;
/** How long a job that was on its way may take to show in the provider's list. */
const LISTING_MS = 30_000;
const [SOONEST_CHECK_MS, LATEST_CHECK_MS] = [500, 60_000];

async function holdsOurRequests({ db }: Round, job: Job, remote: RemoteJob): Promise<boolean> {
  for await (const { customId } of remote.results())
    return (await loadRequests(db, [requestIdOf(customId)], job.id)).length > 0;
  return false;
}

/**
 * Looks for a job whose submission was not confirmed. Anthropic's have no label and show their custom ids only once
 * they end, so a later job of the same size leaves the question open until then.
 */
async function lookFor(round: Round, job: Job, api: BatchApi): Promise<RemoteJob | "absent" | "open"> {
  const { after, count } = job.plan;
  const known = new Set((await loadJobs(round.db)).map(({ remote_id }) => remote_id));
  let isOpen = false;
  for await (const remote of api.list()) {
    if (remote.label === job.id) return remote;
    if (after && remote.createdAt < after.createdAt) break;
    if (remote.count !== count || remote.id === after?.id || known.has(remote.id)) continue;
    if (!remote.ended) isOpen = true;
    else if (await holdsOurRequests(round, job, remote)) return remote;
  }
  return isOpen ? "open" : "absent";
}

const msSince = ({ clock }: Round, time: Date | null) => (time ? clock().getTime() - time.getTime() : 0);

/** `doubt` says why the provider's account of the job is not good enough. */
async function check(round: Round, job: Job, api: BatchApi): Promise<{ ended?: true; doubt?: string }> {
  const remote = job.remote_id ? await api.retrieve(job.remote_id) : await lookFor(round, job, api);
  if (remote === "absent" && msSince(round, job.unsure_since) >= LISTING_MS) {
    await turnBack(round, job, { class: "transient", message: "the job did not reach the provider" });
    return { ended: true };
  }
  if (typeof remote === "string") return { doubt: "its submission is not confirmed" };
  if (!job.remote_id) await updateJob(round.db, job.id, { remote_id: remote.id });
  if (!remote.ended) return msSince(round, job.submitted_at) > LONGEST_JOB_MS ? { doubt: "it has not ended" } : {};
  await collect(round, job, remote);
  return { ended: true };
}

/** Asks after a job, and takes in its results if it has ended. Returns whether it is done with. */
export async function followJob(round: Round, job: Job): Promise<boolean> {
  const { db, env, clock, log, stopping } = round;
  const { provider } = job.plan;
  const { ended, doubt } = await withBatchApi(provider, env, stopping, (api) => check(round, job, api)).catch(
    (error: unknown) => {
      if (stopping.aborted || isStoreOutage(error)) throw error;
      return { ended: false, doubt: failureOfError(error, provider, env).message };
    },
  );
  if (ended) return true;
  const about = { provider: provider.name, job: job.remote_id, error: doubt };
  const ageMs = msSince(round, job.submitted_at);
  // The hour is for one who comes back after days: a single bad reply must not cost results that are paid for.
  if (doubt && ageMs > LONGEST_JOB_MS && msSince(round, job.unsure_since) > HOUR_MS) {
    log.error(about, "a Batch API job was given up");
    const message = `the Batch API job ${job.remote_id ?? job.id} was given up after more than a day: ${doubt}`;
    await endJob(round, job, { failure: { class: "transient", message }, usage: "unknown" });
    return true;
  }
  if (doubt && !job.unsure_since) log.warn(about, "no good news of a Batch API job; asking again");
  const delayMs = Math.min(Math.max(ageMs / 5, SOONEST_CHECK_MS), LATEST_CHECK_MS);
  await updateJob(db, job.id, {
    check_at: new Date(clock().getTime() + delayMs),
    unsure_since: doubt ? (job.unsure_since ?? clock()) : null,
  });
  return false;
}
