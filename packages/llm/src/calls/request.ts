import { isLocal, type Provider } from "../providers/provider.ts";
import { adaptSchema } from "../providers/schema-dialect.ts";
import type { Prompt, PromptImage } from "../types.ts";

/** A prompt on its way to one provider. */
export interface ModelCall {
  provider: Provider;
  prompt: Prompt;
  outputCap: number;
}

/** A server on one's own machine enforces a schema without showing it to the model, which needs its descriptions. */
export function instructionsOf({ provider, prompt }: ModelCall): string {
  if (provider.structuredOutput === "json_schema" && !isLocal(provider.preset)) return prompt.system;
  const schema = JSON.stringify(prompt.schema);
  return `${prompt.system}\n\nAnswer with one JSON object, and nothing else, that follows this JSON Schema:\n${schema}`;
}

/** Absent for a provider that cannot enforce one. */
export function enforcedSchema({ provider, prompt }: ModelCall): Record<string, unknown> | undefined {
  return provider.structuredOutput === "json_schema" ? adaptSchema(prompt.schema, provider.api).schema : undefined;
}

export function base64({ bytes }: PromptImage): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString("base64");
}

/** Half an emoji, as a cut can leave, makes providers refuse the whole body as invalid JSON. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\ufffd");
}
