import { looksLikeCalendar } from "../addresses.ts";
import type { HtmlThreads } from "../html/html-threads.ts";
import { tidy } from "../html/line-buffer.ts";
import { type Forward, readHtml } from "../html/read-html.ts";
import { scaleImage } from "../images/scale.ts";
import { markupText } from "../markup/read-markup.ts";
import { header, type Reply } from "../net/transport.ts";
import { type Format, type Reading, type ReadSettings, readingOf } from "../reading.ts";
import { Unreachable } from "../unreachable.ts";
import { textOfAnswer } from "./decode.ts";
import { readFeed, readSitemap } from "./feed.ts";
import { formatOf } from "./format-of.ts";
import { readPdf } from "./pdf.ts";

export interface DocumentContext {
  settings: ReadSettings;
  /** What this address gave when it was last read. */
  earlierFormat?: Format;
  /** Runs a page's scripts before it is read. */
  render?(reply: Reply, html: string): Promise<Reading | Forward>;
  threads?: HtmlThreads;
  signal?: AbortSignal;
}

/** A smaller page is converted in less time than it takes to hand it to a thread. */
const SMALL_PAGE_BYTES = 8192;

async function readCalendar(text: string, { zone, wantsEvents }: ReadSettings): Promise<Reading> {
  const { parseCalendar } = await import("../calendar/parse-calendar.ts");
  const parsed = parseCalendar(text, zone);
  if ("problem" in parsed) throw new Unreachable(parsed.problem);
  const { events, unreadable, notes } = parsed;
  return readingOf("calendar", wantsEvents ? { events, unreadable, notes } : { text: markupText(events, ""), notes });
}

function readPlainText(text: string): Reading {
  const lines = text.split(/\r\n?|\n/).map((line) => tidy(line).trim());
  return readingOf("text", {
    text: lines
      .join("\n")
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
  });
}

/** A login page or an error in place of a list of events must not pass for a list with none. */
function refuseImpostor(reply: Reply, { settings, earlierFormat }: DocumentContext): void {
  const isCalendar = looksLikeCalendar(settings.url) || /^text\/calendar/i.test(header(reply, "content-type") ?? "");
  const expected = isCalendar ? "calendar" : earlierFormat;
  if (expected === undefined || expected === "page" || expected === "text") return;
  throw new Unreachable(
    `a web page (HTML or text) came where a ${expected.replace("-", " ")} was expected; check that it is still public` +
      (isCalendar ? "" : ", or give the source a new key if it is now a page"),
  );
}

/** Throws `Unreachable` for what cannot be read. */
export async function readDocument(reply: Reply, context: DocumentContext): Promise<Reading | Forward> {
  const { settings, render, threads, signal } = context;
  const { body, url } = reply;
  const contentType = header(reply, "content-type");
  const format = formatOf(body, contentType);
  if (format === undefined) {
    throw new Unreachable(
      `cannot read ${contentType?.slice(0, 100) ?? "this file"}; use a page, calendar, feed, PDF or image`,
    );
  }
  if (format === "pdf") return readPdf(body, settings, signal);
  if (format === "image") return readingOf("image", { images: [(await scaleImage(body)) ?? []].flat() });
  if (format === "page" && threads && !render && body.length > SMALL_PAGE_BYTES) {
    refuseImpostor(reply, context);
    const read = await threads.convert({ body, contentType, url: url.href, settings });
    return "forwardsTo" in read ? { forwardsTo: new URL(read.forwardsTo) } : read;
  }
  const text = textOfAnswer(body, { contentType, format }, settings);
  if (format === "calendar") return readCalendar(text, settings);
  if (format === "feed") return readFeed(text, url, settings);
  if (format === "sitemap" || format === "sitemap-index") return readSitemap(text, format, url, settings);
  refuseImpostor(reply, context);
  if (format === "text") return readPlainText(text);
  return render ? render(reply, text) : readHtml(text, url, settings);
}
