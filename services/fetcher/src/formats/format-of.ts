import type { Format } from "../reading.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: the first bytes of binary files
const IMAGE_SIGNATURE = /^(?:\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF[\s\S]{4}WEBP|[\s\S]{4}ftypavi[fs]|II\*\x00|MM\x00\*)/;
const XML_ROOTS: Record<string, Format> = {
  rss: "feed",
  feed: "feed",
  rdf: "feed",
  urlset: "sitemap",
  sitemapindex: "sitemap-index",
};

export const isImage = (body: Buffer) => IMAGE_SIGNATURE.test(body.toString("latin1", 0, 16));

/** By the bytes first, since small servers label calendars and feeds as anything at all. */
export function formatOf(body: Buffer, contentType = ""): Format | undefined {
  if (isImage(body)) return "image";
  const raw = body.toString("latin1", 0, 2048);
  const isUtf16 = /^(?:\xff\xfe|\xfe\xff)/.test(raw);
  const start = (isUtf16 ? raw.slice(2).replaceAll("\0", "") : raw.replace(/^\xef\xbb\xbf/, "")).trimStart();
  if (start.startsWith("%PDF-")) return "pdf";
  if (/^BEGIN:VCALENDAR/i.test(start)) return "calendar";
  if (start.startsWith("<")) {
    const root = /<(?:\w+:)?([a-z]+)[\s>/]/i.exec(start.replace(/<!--[\s\S]*?-->/g, ""))?.[1]?.toLowerCase() ?? "";
    if (Object.hasOwn(XML_ROOTS, root)) return XML_ROOTS[root];
    return contentType.startsWith("image/") ? undefined : "page";
  }
  if (/html/i.test(contentType)) return "page";
  return /^(?:text\/|application\/(?:\w+\+)?json|$)/i.test(contentType) && !start.includes("\0") ? "text" : undefined;
}
