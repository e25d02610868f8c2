import type Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import { classify } from "./classify.ts";
import { answerIn, CUT_OFF, type Reply, tokenCount, unusable } from "./reply.ts";
import { base64, enforcedSchema, instructionsOf, type ModelCall, wellFormed } from "./request.ts";

/** Sampling, prefill and thinking settings are left out: current models refuse them. */
export function anthropicBody(call: ModelCall): Anthropic.MessageCreateParamsNonStreaming {
  const { provider, prompt, outputCap } = call;
  const schema = enforcedSchema(call);
  const images = prompt.images.map((image): Anthropic.ImageBlockParam => {
    return { type: "image", source: { type: "base64", media_type: image.mediaType, data: base64(image) } };
  });
  return {
    model: provider.model,
    max_tokens: outputCap,
    system: [{ type: "text", text: instructionsOf(call), cache_control: { type: "ephemeral" } }],
    messages: [{ role: "user", content: [...images, { type: "text", text: wellFormed(prompt.text) }] }],
    ...((schema || provider.effort) && {
      output_config: { format: schema && { type: "json_schema", schema }, effort: provider.effort },
    }),
  };
}

const messageSchema = z.object({
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
  stop_reason: z.string().nullish(),
  usage: z
    .object({
      input_tokens: tokenCount,
      output_tokens: tokenCount,
      cache_read_input_tokens: tokenCount,
      cache_creation_input_tokens: tokenCount,
    })
    .nullish(),
});

/** Reads the body of a 200, which may be no answer at all. */
export function anthropicReply(body: unknown): Reply {
  const message = messageSchema.safeParse(body).data;
  if (!message) return { failure: classify({ status: 200, body }) };
  const { input_tokens: uncached, output_tokens: outputTokens = 0, ...cache } = message.usage ?? {};
  const { cache_read_input_tokens: cacheReadTokens = 0, cache_creation_input_tokens: cacheWriteTokens = 0 } = cache;
  const usage =
    uncached === undefined
      ? "unknown"
      : { inputTokens: uncached + cacheReadTokens + cacheWriteTokens, outputTokens, cacheReadTokens, cacheWriteTokens };
  const stop = message.stop_reason;
  if (stop === "max_tokens" || stop === "model_context_window_exceeded") return { failure: CUT_OFF, usage };
  if (stop === "refusal") return { failure: unusable("the model refused to answer"), usage };
  if (stop !== "end_turn") return { failure: unusable(`the model stopped with ${stop ?? "no reason"}`), usage };
  return answerIn(message.content.map((block) => (block.type === "text" ? (block.text ?? "") : "")).join(""), usage);
}
