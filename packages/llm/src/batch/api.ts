import type { Failure, Reply } from "../calls/reply.ts";
import type { ModelCall } from "../calls/request.ts";

export interface RemoteJob {
  id: string;
  /** By the provider's clock, in milliseconds. */
  createdAt: number;
  /** Our own id for it, where the API keeps one. */
  label?: string;
  /** Where the API keeps no label: how many requests it holds. */
  count?: number;
  ended: boolean;
  /** Why some or all of its requests have no result. */
  failure?: Failure;
  /** Once it has ended. Streamed, in any order. */
  results(): AsyncIterable<{ customId: string; reply: Reply }>;
}

/** What the two Batch APIs have in common. Every method throws what its SDK throws. */
export interface BatchApi {
  /** Does what comes before a job exists, and returns the step that creates it and gives its id. */
  prepare(label: string, calls: { customId: string; call: ModelCall }[]): Promise<() => Promise<string>>;
  /** Newest first. */
  list(): AsyncIterable<RemoteJob>;
  retrieve(id: string): Promise<RemoteJob>;
}

export function unprocessed(how: string): Failure {
  return { class: "transient", message: `the Batch API job ${how} before this request was read` };
}

/** Not `node:readline`, which also ends a line at U+2028, a character that JSON leaves unescaped. */
export async function* jsonLines(response: Response): AsyncGenerator<unknown> {
  let rest = "";
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const [first, ...others] = chunk.split("\n");
    const lines = [rest + first, ...others];
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.trim()) yield JSON.parse(line);
  }
  if (rest.trim()) yield JSON.parse(rest);
}
