import { getContents } from "@vigie/store";
import type { WebContext } from "../context.ts";
import { notFound } from "../errors.tsx";

const SIGNATURES = { "image/jpeg": /^\xff\xd8\xff/, "image/png": /^\x89PNG/, "image/webp": /^RIFF.{4}WEBP/s };

/** The content store also holds pages and configurations, so whatever is not an image is refused. */
export async function sendImage(c: WebContext, hash: string, cacheControl: string) {
  const body = (await getContents(c.env.db, [hash])).get(hash);
  const opening = Buffer.from(body?.subarray(0, 12) ?? []).toString("latin1");
  const [type] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(opening)) ?? [];
  if (!body || !type) throw notFound("poster");
  return c.body(new Uint8Array(body), 200, { "Content-Type": type, "Cache-Control": cacheControl, ETag: `"${hash}"` });
}
