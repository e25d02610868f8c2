import type OpenAI from "openai";
import { z } from "zod";
import { classify } from "../calls/classify.ts";
import { openaiBody, openaiReply } from "../calls/openai.ts";
import type { Failure, Reply } from "../calls/reply.ts";
import { type BatchApi, jsonLines, type RemoteJob, unprocessed } from "./api.ts";

const ENDPOINT = "/v1/chat/completions";

const errorSchema = z.object({ code: z.string().nullish(), message: z.string().nullish() });

const jobSchema = z.object({
  id: z.string(),
  created_at: z.number(),
  status: z.string(),
  metadata: z.object({ vigie: z.string().optional() }).nullish(),
  output_file_id: z.string().nullish(),
  error_file_id: z.string().nullish(),
  errors: z.object({ data: z.array(errorSchema).nullish() }).nullish(),
});

const lineSchema = z.object({
  custom_id: z.string(),
  response: z.object({ status_code: z.number(), body: z.unknown() }).nullish(),
  error: errorSchema.nullish(),
});

function replyOf({ response, error }: z.infer<typeof lineSchema>): Reply {
  if (response?.status_code === 200) return openaiReply(response.body);
  if (response) return { failure: classify({ status: response.status_code, body: response.body }) };
  if (error?.code === "batch_expired") return { failure: unprocessed("expired") };
  return { failure: classify({ status: 200, body: { error: error ?? "no response" } }) };
}

function failureOf({ status, errors }: z.infer<typeof jobSchema>): Failure | undefined {
  if (status === "expired") return unprocessed("expired");
  if (status === "cancelled") return unprocessed("was cancelled");
  if (status !== "failed") return undefined;
  const error = errors?.data?.[0] ?? { message: "the job failed, with no reason given" };
  // The account's queue is full, and empties as its other jobs end.
  return classify({ status: error.code === "token_limit_exceeded" ? 429 : 400, body: { error } });
}

export function openaiBatchApi(client: OpenAI, signal: AbortSignal): BatchApi {
  function remoteJob(body: unknown): RemoteJob {
    const job = jobSchema.parse(body);
    return {
      id: job.id,
      createdAt: job.created_at * 1000,
      label: job.metadata?.vigie,
      ended: ["completed", "failed", "expired", "cancelled"].includes(job.status),
      failure: failureOf(job),
      async *results() {
        for (const fileId of [job.output_file_id, job.error_file_id]) {
          if (!fileId) continue;
          for await (const line of jsonLines(await client.files.content(fileId, { signal }))) {
            const result = lineSchema.parse(line);
            yield { customId: result.custom_id, reply: replyOf(result) };
          }
        }
      },
    };
  }

  return {
    async prepare(label, calls) {
      const lines = calls.map(
        ({ customId, call }) =>
          `${JSON.stringify({ custom_id: customId, method: "POST", url: ENDPOINT, body: openaiBody(call) })}\n`,
      );
      const file = await client.files.create({ file: new File(lines, "vigie.jsonl"), purpose: "batch" }, { signal });
      return async () => {
        const job = await client.batches.create(
          { input_file_id: file.id, endpoint: ENDPOINT, completion_window: "24h", metadata: { vigie: label } },
          { signal },
        );
        return jobSchema.pick({ id: true }).parse(job).id;
      };
    },
    async *list() {
      for await (const job of client.batches.list({ limit: 100 }, { signal })) yield remoteJob(job);
    },
    retrieve: async (id) => remoteJob(await client.batches.retrieve(id, { signal })),
  };
}
