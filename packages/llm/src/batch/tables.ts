import { sha256 } from "@vigie/contracts";
import type { Env } from "@vigie/runtime";
import { anyOf, type Db, insertRows, json, type LlmCall, type Row } from "@vigie/store";
import { sql } from "kysely";
import type { Setback } from "../chain/visit.ts";
import { sizeOf } from "../providers/fit.ts";
import type { Provider } from "../providers/provider.ts";
import { newCallId, recordCalls } from "../spend/ledger.ts";
import type { Question } from "../types.ts";
import type { RemoteJob } from "./api.ts";
import { type BatchRequest, dealingsOf, exhausted, type Progress, type StoredQuestion } from "./progress.ts";

// The one module that writes requests and jobs.

export interface Plan {
  provider: Provider;
  count: number;
  /** The provider's newest job before this one was sent. Ours can only be later, whatever our own clock says. */
  after?: Pick<RemoteJob, "id" | "createdAt">;
  /** For requests whose output cap the budget lowered: what to say if the answer does not fit. */
  short: Record<string, Setback>;
}

export type Job = Omit<Row<"batch_jobs">, "plan"> & { plan: Plan };

/**
 * Stores questions for a Batch API, and returns their ids. The answer comes into `batch_requests.answer`.
 * Their images must be in the content store, and stay there.
 */
export async function queueRequests(
  trx: Db,
  asked: readonly { question: Question<unknown>; context: unknown }[],
  env: Env,
  now: Date,
): Promise<string[]> {
  const rows = asked.map(({ question, context }): Row<"batch_requests"> => {
    const { runId, dryRun, work, shares, secondChance, settings } = question;
    const { images, ...prompt } = question.prompt;
    const size = sizeOf(question.prompt);
    const dealings = dealingsOf(question, size, env);
    const stored: StoredQuestion = {
      ...{ runId, dryRun, work, shares, secondChance, prompt, size, context },
      settings: { budget: settings.budget, timezone: settings.timezone },
      images: images.map(({ bytes, ...image }) => ({ ...image, hash: sha256(bytes) })),
    };
    return {
      id: newCallId(),
      question: stored,
      bytes: images.reduce((sum, { bytes }) => sum + Math.ceil((bytes.length * 4) / 3), size.bytes),
      dealings,
      job_id: null,
      answer: exhausted(dealings) ?? null,
      queued_at: now,
      not_before: now,
    };
  });
  await insertRows(trx, "batch_requests", rows).execute();
  return rows.map(({ id }) => id);
}

/** Those of `ids` that are still in the job, or with `null` still queued. */
export async function loadRequests(db: Db, ids: readonly string[], jobId: string | null): Promise<BatchRequest[]> {
  const rows = await db
    .selectFrom("batch_requests")
    .select(["id", "question", "dealings", "queued_at as queuedAt"])
    .where("id", "=", anyOf(ids))
    .where(sql<boolean>`job_id is not distinct from ${jobId} and answer is null`)
    .orderBy("id")
    .execute();
  return rows as BatchRequest[];
}

export async function idsInJob(db: Db, jobId: string): Promise<string[]> {
  const rows = await db.selectFrom("batch_requests").select("id").where("job_id", "=", jobId).execute();
  return rows.map(({ id }) => id);
}

/** Takes requests out of their job, and enters what they cost, together. Repeating it changes nothing. */
export async function moveOn(db: Db, jobId: string | null, moves: Progress[], calls: LlmCall[], now: Date) {
  if (moves.length === 0) return;
  const rows = moves.map(({ delayMs = 0, ...move }) => ({ ...move, not_before: new Date(now.getTime() + delayMs) }));
  await db.transaction().execute(async (trx) => {
    await sql`update batch_requests as request
      set job_id = null, dealings = moved.dealings, answer = moved.answer, not_before = moved.not_before
      from jsonb_populate_recordset(null::batch_requests, ${json(rows)}) as moved
      where request.id = moved.id and request.job_id is not distinct from ${jobId} and request.answer is null`.execute(
      trx,
    );
    await recordCalls(trx, calls);
  });
}

/** Stores the intent to submit. It throws if another replica took one of the requests first. */
export function openJob(db: Db, job: Job, ids: readonly string[]): Promise<void> {
  return db.transaction().execute(async (trx) => {
    const taken = await trx
      .updateTable("batch_requests")
      .set({ job_id: job.id })
      .where("id", "=", anyOf(ids))
      .where(sql<boolean>`job_id is null and answer is null`)
      .returning("id")
      .execute();
    if (taken.length < ids.length) throw new Error("another extractor is submitting the same requests");
    await insertRows(trx, "batch_jobs", [job]).execute();
  });
}

export async function loadJobs(db: Db): Promise<Job[]> {
  return (await db.selectFrom("batch_jobs").selectAll().orderBy("id").execute()) as Job[];
}

export async function updateJob(db: Db, id: string, changes: Partial<Omit<Job, "plan">>): Promise<void> {
  await db.updateTable("batch_jobs").set(changes).where("id", "=", id).execute();
}

export async function dropJob(db: Db, id: string): Promise<void> {
  await db.deleteFrom("batch_jobs").where("id", "=", id).execute();
}

/** Only those that have their answer are dropped. */
export async function dropRequests(db: Db, ids: readonly string[]): Promise<void> {
  await db.deleteFrom("batch_requests").where("id", "=", anyOf(ids)).where("answer", "is not", null).execute();
}
