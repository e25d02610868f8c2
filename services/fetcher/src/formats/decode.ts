import { isUtf8 } from "node:buffer";
import { decodeBuffer } from "encoding-sniffer";

/** A browser also heeds a declaration that comes late in the head. */
const SNIFFED_BYTES = 16_384;

/** By the byte order mark, the header, then the document's own declaration, as browsers do. */
export function decodeText(body: Buffer, contentType = ""): string {
  return decodeBuffer(body, {
    transportLayerEncodingLabel: /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1],
    defaultEncoding: isUtf8(body) ? "utf-8" : "windows-1252",
    maxBytes: SNIFFED_BYTES,
  });
}
