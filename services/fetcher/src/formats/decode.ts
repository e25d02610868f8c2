import { isAscii, isUtf8 } from "node:buffer";
import { decodeBuffer } from "encoding-sniffer";
import { Unreachable } from "../unreachable.ts";

/** A browser also heeds a declaration that comes late in the head. */
const SNIFFED_BYTES = 16_384;

/** As browsers do, except that accents which are valid UTF-8 outrank a template's stale declaration. */
export function decodeText(body: Buffer, contentType = ""): string {
  if (!isAscii(body) && isUtf8(body)) return body.toString().replace(/^\ufeff/, "");
  const transportLayerEncodingLabel = /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1];
  return decodeBuffer(body, { transportLayerEncodingLabel, maxBytes: SNIFFED_BYTES });
}

/** The text of an answer, which must have some. */
export function textOfAnswer(body: Buffer, contentType?: string): string {
  const text = decodeText(body, contentType);
  if (text.trim() === "") throw new Unreachable("the answer is blank; the site may be broken");
  return text;
}
