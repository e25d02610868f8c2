import { decodeBuffer } from "encoding-sniffer";
import type { Format } from "../reading.ts";
import { Unreachable } from "../unreachable.ts";

/** A browser also heeds a declaration that comes late in the head. */
const HEAD_BYTES = 16_384;
/** In a calendar or a plain text, a `<meta>` is a part of some description and declares nothing. */
const BYTE_ORDER_MARK_BYTES = 3;

export interface Labels {
  format: Format;
  contentType?: string;
  /** The source's setting, which outranks what the site says. */
  encoding?: string;
}

/** The text of an answer, which must have some. */
export function textOfAnswer(body: Buffer, { format, contentType = "", encoding }: Labels): string {
  const text = decodeBuffer(body, {
    userEncoding: encoding,
    transportLayerEncodingLabel: /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1],
    defaultEncoding: "utf-8",
    maxBytes: format === "calendar" || format === "text" ? BYTE_ORDER_MARK_BYTES : HEAD_BYTES,
  });
  if (text.trim() === "") throw new Unreachable("the answer is blank; the site may be broken");
  return text;
}
