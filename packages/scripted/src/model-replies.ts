import type { ServerResponse } from "node:http";
import { estimateTokens } from "@vigie/contracts";
import type { ModelRequest, SentDocument } from "./model-request.ts";

/** What the model says, wrapped in the API's own shape; or any HTTP reply; or a hand on the response itself. */
export type ModelReply =
  | { text: string; truncated?: boolean }
  | { status: number; body: unknown; headers?: Record<string, string> }
  | ((response: ServerResponse) => unknown);

/** A well-formed answer with these records for each document. */
export function answerWith(request: ModelRequest, recordsOf: (document: SentDocument) => unknown[]): ModelReply {
  const documents = request.documents.map((document) => ({ id: document.id, records: recordsOf(document) }));
  return { text: JSON.stringify({ documents }) };
}

/** Each API's way of saying that the account is empty. */
export function outOfCredit({ api }: ModelRequest): ModelReply {
  if (api === "openai") {
    const error = {
      type: "insufficient_quota",
      code: "insufficient_quota",
      message: "You exceeded your current quota.",
    };
    return { status: 429, body: { error } };
  }
  const error = { type: "invalid_request_error", message: "Your credit balance is too low to use the API." };
  return { status: 400, body: { type: "error", error } };
}

/** The body of a 200 reply. */
export function completionBody(request: ModelRequest, { text, truncated }: { text: string; truncated?: boolean }) {
  const [input, output] = [request.inputTokens, estimateTokens(text)];
  if (request.api === "anthropic") {
    return {
      id: "msg_scripted",
      type: "message",
      role: "assistant",
      model: request.body.model,
      content: [{ type: "text", text }],
      stop_reason: truncated ? "max_tokens" : "end_turn",
      usage: { input_tokens: input, output_tokens: output },
    };
  }
  return {
    id: "chatcmpl-scripted",
    object: "chat.completion",
    model: request.body.model,
    choices: [
      { index: 0, finish_reason: truncated ? "length" : "stop", message: { role: "assistant", content: text } },
    ],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  };
}
