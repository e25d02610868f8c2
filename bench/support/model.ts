import Anthropic from "@anthropic-ai/sdk";
import { configSchema } from "@vigie/contracts";
import { buildPrompt } from "@vigie/extractor";
import { providersOf } from "@vigie/llm";
import { taskOf } from "@vigie/records";
import { readEvents, readsEvents } from "@vigie/scripted";
import { anthropicBody } from "../../packages/llm/src/calls/anthropic.ts";

export const OUTPUT_WEIGHT = 5;

export const spendOf = (usage) => usage.input_tokens + OUTPUT_WEIGHT * usage.output_tokens;

/** The same reading for Vigie and for the baselines, which send bare text and are spared its envelope. */
export function answersAnyone(request) {
  if (request.documents.length > 0) return readsEvents(request);
  return { text: JSON.stringify({ events: readEvents(request.prompt) }) };
}

/** Sends a request to a scripted model through the real SDK, and resolves to its usage. */
export function caller(model) {
  const client = new Anthropic({ baseURL: model.url, apiKey: "dummy-key", authToken: null, timeout: 120_000 });
  return async (body) => (await client.messages.create(body)).usage;
}

/** Returns a function that builds the request which this installation would send for one document alone. */
export function requestBuilder(vigie, taskName) {
  const config = configSchema.parse(vigie.config);
  const [[provider], task] = [providersOf(config, {}), taskOf(config, taskName)];
  return (document, today) => {
    const prompt = buildPrompt({ task, today, timezone: config.timezone }, [{ ...document, images: [] }]);
    return anthropicBody({ provider, prompt, outputCap: 8000 });
  };
}
