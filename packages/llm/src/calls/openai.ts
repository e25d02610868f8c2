import type OpenAI from "openai";
import { z } from "zod";
import { classify } from "./classify.ts";
import { answerIn, CUT_OFF, type Failure, type Reply, tokenCount, unusable } from "./reply.ts";
import { base64, enforcedSchema, instructionsOf, type ModelCall, wellFormed } from "./request.ts";

/** Nothing optional is sent: Mistral refuses what it does not know, and reasoning models refuse a temperature. */
export function openaiBody(call: ModelCall): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const { provider, prompt, outputCap } = call;
  const schema = enforcedSchema(call);
  const text = wellFormed(prompt.text);
  // Without `detail`, recent OpenAI models charge for every pixel.
  const detail = provider.preset === "openai" ? "high" : undefined;
  const images = prompt.images.map((image): OpenAI.ChatCompletionContentPartImage => {
    return { type: "image_url", image_url: { url: `data:${image.mediaType};base64,${base64(image)}`, detail } };
  });
  return {
    model: provider.model,
    messages: [
      { role: "system", content: instructionsOf(call) },
      { role: "user", content: images.length > 0 ? [...images, { type: "text", text }] : text },
    ],
    [provider.outputCapParameter]: outputCap,
    response_format: schema
      ? { type: "json_schema", json_schema: { name: "answer", strict: true, schema } }
      : { type: "json_object" },
    reasoning_effort: provider.effort,
    // Otherwise OpenRouter may pick a route that drops the schema without a word.
    ...(provider.preset === "openrouter" && { provider: { require_parameters: true } }),
  };
}

const choiceSchema = z.object({
  finish_reason: z.string().nullish(),
  error: z.unknown().optional(),
  message: z
    .object({
      content: z.union([z.string(), z.array(z.object({ type: z.string(), text: z.string().optional() }))]).nullish(),
      refusal: z.string().nullish(),
    })
    .nullish(),
});

const completionSchema = z.object({
  choices: z.tuple([choiceSchema], z.unknown()),
  usage: z
    .object({
      prompt_tokens: tokenCount,
      completion_tokens: tokenCount,
      total_tokens: tokenCount,
      prompt_cache_hit_tokens: tokenCount,
      prompt_tokens_details: z.object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount }).nullish(),
    })
    .nullish(),
});

function usageOf({ usage }: z.infer<typeof completionSchema>): Reply["usage"] {
  if (!usage?.prompt_tokens) return "unknown";
  return {
    inputTokens: usage.prompt_tokens,
    // Thinking is charged as output, and some servers count it in the total alone.
    outputTokens: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - usage.prompt_tokens),
    cacheReadTokens: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens,
    cacheWriteTokens: usage.prompt_tokens_details?.cache_write_tokens,
  };
}

/**
 * Ollama cuts a prompt that is over its context to about half of that, and answers as if it had read it all. Only
 * its count of tokens tells. It may sit behind any address that is no vendor's, so from there a count that is short
 * and just at such a size is taken as a cut.
 */
function silentCut(call: ModelCall, counted: number): Failure | undefined {
  const { preset } = call.provider;
  // A vendor's honest count falls just at such a size one time in fifty.
  if (preset && preset !== "ollama") return undefined;
  const sent = Math.round(Buffer.byteLength(instructionsOf(call) + call.prompt.text) / 4);
  const atContextSize = (counted + 4) % 1024 <= 20 && counted < sent * (preset ? 0.9 : 0.75);
  const farShort = preset === "ollama" && counted < sent * 0.6;
  if (counted < 1000 || !(atContextSize || farShort)) return undefined;
  const fix = "raise its context (OLLAMA_CONTEXT_LENGTH), and give that as contextTokens";
  return {
    class: "page_rejected",
    tooLarge: "input",
    message: `the server read ${counted} of about ${sent} tokens; ${fix}`,
  };
}

function whyUnfinished({ finish_reason: reason, message, error }: z.infer<typeof choiceSchema>): Failure | undefined {
  if (error) return classify({ status: 200, body: { error } });
  if (reason === "length" || reason === "model_length") return CUT_OFF;
  if (reason === "error" || reason === "insufficient_system_resource") {
    return { class: "transient", message: `the server gave up midway (${reason})` };
  }
  if (message?.refusal) return unusable(`the model refused to answer: ${message.refusal}`);
  return reason === "stop" ? undefined : unusable(`the model stopped with ${reason ?? "no reason"}`);
}

/** Reads the body of a 200, which may be no answer at all. Without `call`, a silent cut is not looked for. */
export function openaiReply(body: unknown, call?: ModelCall): Reply {
  const completion = completionSchema.safeParse(body).data;
  if (!completion) return { failure: classify({ status: 200, body }) };
  const usage = usageOf(completion);
  const [choice] = completion.choices;
  const failure = (call && silentCut(call, completion.usage?.prompt_tokens ?? 0)) ?? whyUnfinished(choice);
  if (failure) return { failure, usage };
  const content = choice.message?.content ?? "";
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return answerIn(parts.map((part) => (part.type === "text" ? (part.text ?? "") : "")).join(""), usage);
}
