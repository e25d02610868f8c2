import { clip } from "@vigie/contracts";
import { type Env, redactor } from "@vigie/runtime";
import { anthropicClient, openaiClient } from "../calls/clients.ts";
import type { Failure } from "../calls/reply.ts";
import { replyOfError } from "../calls/transport.ts";
import { MAX_MESSAGE_LENGTH } from "../llm.ts";
import { keyOf, type Provider, timeoutsOf } from "../providers/provider.ts";
import { anthropicBatchApi } from "./anthropic-api.ts";
import type { BatchApi } from "./api.ts";
import { openaiBatchApi } from "./openai-api.ts";

/** Lends a provider's Batch API. Results are streamed, so it is silence that is timed, and their size is not capped. */
export async function withBatchApi<Result>(
  provider: Provider,
  env: Env,
  stopping: AbortSignal,
  work: (api: BatchApi) => Promise<Result>,
): Promise<Result> {
  const { Agent } = await import("undici");
  const { connectMs, callMs } = timeoutsOf(provider, "batch");
  const pool = new Agent({ connectTimeout: connectMs, headersTimeout: callMs, bodyTimeout: callMs });
  // The SDKs leave their listeners on a signal, so they are given one that is soon dropped.
  const signal = AbortSignal.any([stopping]);
  const key = keyOf(provider, env);
  try {
    return await work(
      provider.api === "anthropic"
        ? anthropicBatchApi(await anthropicClient(provider, key, pool), signal)
        : openaiBatchApi(await openaiClient(provider, key, pool), signal),
    );
  } finally {
    await pool.destroy();
  }
}

/** Makes a provider's words fit for an event or a mail. */
export function cleaned(failure: Failure, provider: Provider, env: Env): Failure {
  const redact = redactor({ ...env, PROVIDER_KEY: keyOf(provider, env) });
  return { ...failure, message: clip(redact(failure.message), MAX_MESSAGE_LENGTH) };
}

export function failureOfError(error: unknown, provider: Provider, env: Env): Failure {
  const { failure } = replyOfError(error, { provider, outputCap: 0 }, timeoutsOf(provider, "batch").callMs);
  return cleaned(failure, provider, env);
}
