import { decodeBuffer } from "encoding-sniffer";
import type { Format, ReadSettings } from "../reading.ts";
import { Unreachable } from "../unreachable.ts";

/** A browser also heeds a declaration that comes late in the head. */
const HEAD_BYTES = 16_384;
/** In a calendar or a plain text, a `<meta>` is a part of some description and declares nothing. */
const BYTE_ORDER_MARK_BYTES = 3;

/**
 * The text of an answer, which must have some. The source's `encoding` is that of its own address, and of the pages
 * that it leads to if they declare none.
 */
export function textOfAnswer(
  body: Buffer,
  { format, contentType = "" }: { format: Format; contentType?: string },
  { encoding, isEntry }: Pick<ReadSettings, "encoding" | "isEntry">,
): string {
  const text = decodeBuffer(body, {
    userEncoding: isEntry ? encoding : undefined,
    transportLayerEncodingLabel: /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1],
    defaultEncoding: (format === "page" && encoding) || "utf-8",
    maxBytes: format === "calendar" || format === "text" ? BYTE_ORDER_MARK_BYTES : HEAD_BYTES,
  });
  if (text.trim() === "") throw new Unreachable("the answer is blank; the site may be broken");
  return text;
}
