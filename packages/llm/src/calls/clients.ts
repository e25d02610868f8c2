import type Anthropic from "@anthropic-ai/sdk";
import type { ClientOptions } from "@anthropic-ai/sdk";
import type OpenAI from "openai";
import type { Dispatcher } from "undici";
import type { Provider } from "../providers/provider.ts";
import type { ErrorReply } from "./classify.ts";

/** What both SDKs throw for an HTTP error, here with the reply as it came: OpenAI's drops any body unlike its own. */
export type StatusError = Error & { reply: ErrorReply };

function withReply<Thrown extends Error>(error: Thrown, ...[status, json, text, headers]: StatusArguments): Thrown {
  return Object.assign(error, { reply: { status, body: json ?? text, headers } satisfies ErrorReply });
}
type StatusArguments = [status: number, json: object, text: string | undefined, headers: Headers];

/** Every option that an SDK would otherwise take from `process.env` is given, so a key goes only where it is meant. */
function optionsFor({ baseUrl }: Provider, key: string | undefined, dispatcher: Dispatcher) {
  return {
    baseURL: baseUrl,
    // Both SDKs go looking for a key when given none.
    apiKey: key ?? "none",
    maxRetries: 0,
    // Beyond any deadline, which callers set, since this one does not cover the body in OpenAI's SDK.
    timeout: 3_660_000,
    logLevel: "off",
    fetchOptions: { dispatcher, redirect: "manual" } as object,
  } as const;
}

export async function anthropicClient(...given: Parameters<typeof optionsFor>): Promise<Anthropic> {
  const { default: Sdk } = await import("@anthropic-ai/sdk");
  return new (class extends Sdk {
    constructor() {
      super({ ...optionsFor(...given), authToken: null, webhookKey: null, openTelemetry: false });
      // ANTHROPIC_CUSTOM_HEADERS would go to any host, and no option turns it off.
      (this as unknown as { _options: ClientOptions })._options.defaultHeaders = undefined;
    }
    protected override makeStatusError(...reply: StatusArguments) {
      return withReply(super.makeStatusError(...reply), ...reply);
    }
  })();
}

export async function openaiClient(...given: Parameters<typeof optionsFor>): Promise<OpenAI> {
  const { default: Sdk } = await import("openai");
  return new (class extends Sdk {
    constructor() {
      super({ ...optionsFor(...given), adminAPIKey: null, organization: null, project: null, webhookSecret: null });
      // The same goes for OPENAI_CUSTOM_HEADERS.
      this._options.defaultHeaders = undefined;
    }
    protected override makeStatusError(...reply: StatusArguments) {
      return withReply(super.makeStatusError(...reply), ...reply);
    }
  })();
}

/** Far above any answer that an output cap allows. */
const MAX_REPLY_BYTES = 32 * 1024 * 1024;

/** Its own timeouts for headers and body are off: they would cut short a call that is allowed longer. */
export async function connectionPool(connectTimeoutMs: number): Promise<Dispatcher> {
  const { Agent } = await import("undici");
  return new Agent({
    connectTimeout: connectTimeoutMs,
    headersTimeout: 0,
    bodyTimeout: 0,
    maxResponseSize: MAX_REPLY_BYTES,
  });
}
