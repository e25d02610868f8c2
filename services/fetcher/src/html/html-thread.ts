// The entry point of the threads that convert pages.
import { getPriority, setPriority } from "node:os";
import { isMainThread } from "node:worker_threads";
import { textOfAnswer } from "../formats/decode.ts";
import type { Reading, ReadSettings } from "../reading.ts";
import { readHtml } from "./read-html.ts";

// With few cores, the thread that saves must not wait for this one. Only Linux has a priority for each thread.
if (process.platform === "linux" && !isMainThread) setPriority(Math.min(getPriority() + 5, 19));

export interface HtmlTask {
  body: Uint8Array;
  contentType?: string;
  url: string;
  settings: ReadSettings;
}

/** An address is text here, since a `URL` does not cross between threads. */
export type HtmlResult = Reading | { forwardsTo: string };

export default async function convert({ body, contentType, url, settings }: HtmlTask): Promise<HtmlResult> {
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.byteLength);
  const html = textOfAnswer(bytes, { contentType, format: "page" }, settings);
  const reading = await readHtml(html, new URL(url), settings);
  return "forwardsTo" in reading ? { forwardsTo: reading.forwardsTo.href } : reading;
}
