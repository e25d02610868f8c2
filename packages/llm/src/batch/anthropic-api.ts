import type Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import { anthropicBody, anthropicReply } from "../calls/anthropic.ts";
import { classify } from "../calls/classify.ts";
import type { Reply } from "../calls/reply.ts";
import { type BatchApi, jsonLines, type RemoteJob, unprocessed } from "./api.ts";

const jobSchema = z.object({
  id: z.string(),
  created_at: z.string(),
  processing_status: z.string(),
  request_counts: z.record(z.string(), z.number()),
  results_url: z.string().nullish(),
});

const lineSchema = z.object({
  custom_id: z.string(),
  result: z.object({ type: z.string(), message: z.unknown().optional(), error: z.unknown().optional() }),
});

function replyOf({ type, message, error }: z.infer<typeof lineSchema>["result"]): Reply {
  if (type === "succeeded") return anthropicReply(message);
  if (type === "errored") return { failure: classify({ status: 200, body: error }) };
  return { failure: unprocessed(type === "expired" ? "expired" : "was cancelled") };
}

export function anthropicBatchApi(client: Anthropic, signal: AbortSignal): BatchApi {
  const { batches } = client.messages;

  function remoteJob(body: unknown): RemoteJob {
    const { id, results_url: named, ...job } = jobSchema.parse(body);
    return {
      id,
      createdAt: Date.parse(job.created_at),
      count: Object.values(job.request_counts).reduce((sum, count) => sum + count, 0),
      ended: job.processing_status === "ended",
      async *results() {
        // The SDK's own `results()` sends the key to whatever host the server names. A proxy names the vendor's.
        const isOwn = named?.startsWith(`${new URL(client.baseURL).origin}/`);
        const url = (isOwn && named) || `/v1/messages/batches/${encodeURIComponent(id)}/results`;
        const response = await client.get(url, { signal, headers: { accept: "application/binary" } }).asResponse();
        for await (const line of jsonLines(response)) {
          const { custom_id: customId, result } = lineSchema.parse(line);
          yield { customId, reply: replyOf(result) };
        }
      },
    };
  }

  return {
    async prepare(_label, calls) {
      const requests = calls.map(({ customId, call }) => ({ custom_id: customId, params: anthropicBody(call) }));
      return async () => jobSchema.pick({ id: true }).parse(await batches.create({ requests }, { signal })).id;
    },
    async *list() {
      for await (const job of batches.list({ limit: 100 }, { signal })) yield remoteJob(job);
    },
    retrieve: async (id) => remoteJob(await batches.retrieve(id, {}, { signal })),
  };
}
