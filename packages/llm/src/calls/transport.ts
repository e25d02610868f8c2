import { describeError, type Env } from "@vigie/runtime";
import { TaskCancelledError, TimeoutStrategy, timeout } from "cockatiel";
import type { Dispatcher } from "undici";
import { keyOf, type Provider, type Timeouts } from "../providers/provider.ts";
import { anthropicBody, anthropicReply } from "./anthropic.ts";
import { classify } from "./classify.ts";
import { anthropicClient, connectionPool, openaiClient, type StatusError } from "./clients.ts";
import { openaiBody, openaiReply } from "./openai.ts";
import type { Failure, Reply } from "./reply.ts";
import type { ModelCall } from "./request.ts";

/** Makes one HTTP request. Whatever the provider does, the result is a reply. */
export type Send = (call: ModelCall) => Promise<Reply>;

export interface Transport {
  /** Loads the SDK ahead of the call, so that loading it delays no call past its turn. */
  senderFor(provider: Provider, timeouts: Timeouts): Promise<Send>;
  close(): Promise<void>;
}

type Request = (call: ModelCall, signal: AbortSignal) => Promise<Reply>;

async function requester(provider: Provider, key: string | undefined, pool: Dispatcher): Promise<Request> {
  if (provider.api === "anthropic") {
    const client = await anthropicClient(provider, key, pool);
    return async (call, signal) => anthropicReply(await client.messages.create(anthropicBody(call), { signal }));
  }
  const client = await openaiClient(provider, key, pool);
  return async (call, signal) => openaiReply(await client.chat.completions.create(openaiBody(call), { signal }), call);
}

export function replyOfError(
  error: unknown,
  { provider, outputCap }: Omit<ModelCall, "prompt">,
  callMs: number,
): Reply & { failure: Failure } {
  if (error instanceof Error && "reply" in error) {
    const failure = classify((error as StatusError).reply, outputCap);
    const keyless = failure.class === "auth" && !provider.apiKeyEnv;
    const hint = keyless ? "no key was sent: name this provider's variable in apiKeyEnv. " : "";
    return { failure: { ...failure, message: hint + failure.message } };
  }
  if (error instanceof TaskCancelledError) {
    return { failure: { class: "transient", message: `no answer within ${callMs / 1000} s` }, usage: "unknown" };
  }
  const message = describeError(error);
  if (/Invalid URL|bad port|invalid header value|ByteString/i.test(message)) {
    return {
      failure: { class: "misconfigured", lasting: true, message: `its address or key is malformed: ${message}` },
    };
  }
  const what =
    error instanceof SyntaxError ? "the reply is not JSON" : `the call to ${new URL(provider.baseUrl).host} failed`;
  return {
    failure: {
      class: "transient",
      message: `${what}: ${message.replace(/^Connection error\.: (fetch failed: )?/, "")}`,
    },
  };
}

export function createTransport(env: Env): Transport {
  const pools = new Map<number, Promise<Dispatcher>>();
  const requesters = new Map<string, Promise<Request>>();

  function poolFor(connectMs: number): Promise<Dispatcher> {
    const pool = pools.get(connectMs) ?? connectionPool(connectMs);
    pools.set(connectMs, pool);
    return pool;
  }

  return {
    async senderFor(provider, { connectMs, callMs }) {
      const id = JSON.stringify([provider.api, provider.baseUrl, provider.apiKeyEnv, connectMs]);
      const loading =
        requesters.get(id) ?? poolFor(connectMs).then((pool) => requester(provider, keyOf(provider, env), pool));
      requesters.set(id, loading);
      const request = await loading;
      const deadline = timeout(callMs, { strategy: TimeoutStrategy.Aggressive, abortOnReturn: false });
      return (call) =>
        deadline.execute(({ signal }) => request(call, signal)).catch((error) => replyOfError(error, call, callMs));
    },
    async close() {
      const open = [...pools.values()];
      pools.clear();
      requesters.clear();
      await Promise.all(open.map(async (pool) => (await pool).close()));
    },
  };
}
