import { json } from "node:stream/consumers";
import { type LoopbackServer, serveLoopback } from "./loopback.ts";
import { answerWith, completionBody, type ModelReply } from "./model-replies.ts";
import { type ModelRequest, parseModelRequest } from "./model-request.ts";
import { readEvents } from "./read-events.ts";

export type Script = (request: ModelRequest) => ModelReply | Promise<ModelReply>;

export interface ScriptedModel extends LoopbackServer {
  /** Change it at any time. */
  script: Script;
  requests: ModelRequest[];
}

export const readsEvents: Script = (request) => answerWith(request, (document) => readEvents(document.text));

/**
 * A stand-in for a model provider that speaks both APIs, so that the real SDKs are used. The base address is `url`
 * for Anthropic's, and `url + "/v1"` for OpenAI's.
 */
export async function startScriptedModel(script = readsEvents): Promise<ScriptedModel> {
  const server = await serveLoopback(async (incoming, response) => {
    const api = incoming.url?.includes("/messages") ? "anthropic" : "openai";
    const request = parseModelRequest(api, await json(incoming), incoming.headers);
    model.requests.push(request);
    const reply = await model.script(request);
    if (typeof reply === "function") return reply(response);
    const { status, body, headers } = "text" in reply ? { status: 200, body: completionBody(request, reply) } : reply;
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  const model: ScriptedModel = { ...server, script, requests: [] };
  return model;
}
