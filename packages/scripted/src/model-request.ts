import { estimateTokens } from "@vigie/contracts";
import { z } from "zod";

export interface SentDocument {
  id: string;
  attributes: Record<string, string>;
  text: string;
}

/** A request as either SDK sent it. */
export interface ModelRequest {
  api: "anthropic" | "openai";
  body: Record<string, unknown>;
  headers: Record<string, string | string[] | undefined>;
  system: string;
  /** The text of the user message. */
  prompt: string;
  documents: SentDocument[];
  images: number;
  /** Instructions, schema and text, at four characters a token, and 1,500 for an image. */
  inputTokens: number;
}

const contentSchema = z.union([z.string(), z.array(z.looseObject({ type: z.string(), text: z.string().optional() }))]);
const bodySchema = z.looseObject({
  system: contentSchema.optional(),
  messages: z.array(z.looseObject({ role: z.string(), content: contentSchema })),
});

function blocksOf(content: z.infer<typeof contentSchema> = []) {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function parseModelRequest(api: ModelRequest["api"], json: unknown, headers: ModelRequest["headers"] = {}) {
  const body = bodySchema.parse(json);
  const from = (...roles: string[]) =>
    body.messages.filter(({ role }) => roles.includes(role)).flatMap(({ content }) => blocksOf(content));
  const textOf = (blocks: { text?: string }[]) => blocks.flatMap(({ text }) => text ?? []).join("\n");
  const system = textOf([...blocksOf(body.system), ...from("system", "developer")]);
  const prompt = textOf(from("user"));
  const images = from("user").filter(({ type }) => type.startsWith("image")).length;
  const documents = [...prompt.matchAll(/<document id="([^"]+)"([^>]*)>([\s\S]*?)<\/document>/g)].map(
    ([, id = "", attributes = "", text = ""]) => ({
      id,
      attributes: Object.fromEntries([...attributes.matchAll(/([\w-]+)="([^"]*)"/g)].map(([, k, v]) => [k, v])),
      text,
    }),
  );
  const schema = JSON.stringify(body.output_config ?? body.response_format ?? "");
  const inputTokens = estimateTokens(system + prompt + schema) + 1500 * images;
  return { api, body, headers, system, prompt, documents, images, inputTokens } satisfies ModelRequest;
}
