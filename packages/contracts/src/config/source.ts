import { z } from "zod";
import { oneOrMany, timeZoneSchema } from "./values.ts";

/** The key of a source given by its address alone. */
export function keyOfUrl(url: string): string {
  return url.replace(/^[a-z]+:\/\//i, "").replace(/\/$/, "");
}

const PAGE_KEYS = ["follow", "maxPages", "maxImages", "select", "ignore", "render", "markup", "robots"] as const;
const FILE_KEYS = ["idColumn", "textColumn", "delimiter"] as const;

function isEncoding(name: string): boolean {
  try {
    return Boolean(new TextDecoder(name));
  } catch {
    return false;
  }
}

const selectors = oneOrMany(z.string().trim().min(1, 'write a CSS selector, such as "#agenda"'));
const maxPages = z.int().min(1).max(10_000);
const maxImages = z.int().min(0).max(20);

const longForm = z
  .strictObject({
    key: z.string().min(1).optional().describe("The source's name in reports and records. Default: its address."),
    url: z
      .url({ protocol: /^(https?|webcal)$/, error: "write a full address, starting with https://" })
      .refine((url) => !/^\w+:\/\/[^/?#]*@/.test(url), "remove the name and password; addresses are shown in reports")
      .refine(
        (url) => !/\s(https?|webcal):\/\//.test(url),
        'these are two addresses; give each a line that starts with "- "',
      )
      .optional()
      .describe("A page, calendar, feed, sitemap, PDF or image."),
    file: z.string().optional().describe("A file to read in place of an address, relative to this configuration."),
    task: z.string().default("events").describe("What to extract: `events`, or a name under `tasks`."),
    gate: z.string().optional().describe("Which of this source's records are wanted, in plain words."),
    timezone: timeZoneSchema.optional().describe("The zone of this source's times, if not the general one."),
    defaults: z.record(z.string(), z.json()).default({}).describe("Values for the fields that a record leaves out."),
    autoPublish: z.boolean().default(false).describe("Publish this source's records without review."),
    follow: oneOrMany(
      z.string().regex(/^(\/|\*|https?:\/\/)/, 'start the pattern with /, * or https://, as in "/events/*" or "*.pdf"'),
    )
      .optional()
      .describe('Links to read too, as patterns in which * stands for anything: "/events/*", "*.pdf".'),
    maxPages: maxPages.optional().describe("Replaces `fetch.maxPages` for this source."),
    maxImages: maxImages.optional().describe("Replaces `fetch.maxImages` for this source; 0 sends no poster."),
    select: selectors.optional().describe("CSS selectors of the only parts of the page to read."),
    ignore: selectors.optional().describe("CSS selectors of parts to leave out."),
    render: z.boolean().optional().describe("Run the page's scripts in Chromium before reading it."),
    markup: z
      .enum(["beside", "only", "ignore"])
      .optional()
      .describe("Events in JSON-LD and the like: sent `beside` the text (default), trusted with no model, or ignored."),
    robots: z.boolean().optional().describe("false disregards robots.txt, for a site whose owner has agreed."),
    idColumn: z.string().optional().describe("For a file: the column that identifies a row."),
    textColumn: z.string().optional().describe("For a file: the column that holds the text."),
    delimiter: z.string().optional().describe("For a file: the character between columns."),
    encoding: z
      .string()
      .optional()
      .describe("The encoding of a file, or of a site that gives none or a wrong one: windows-1252."),
  })
  .superRefine((source, context) => {
    const mistake = (path: string[], message: string) => context.addIssue({ code: "custom", path, message });
    if ((source.url === undefined) === (source.file === undefined)) return mistake([], "give either url or file");
    const [misplaced, needed] = source.file === undefined ? [FILE_KEYS, "file"] : [PAGE_KEYS, "url"];
    for (const key of misplaced) {
      if (source[key] !== undefined) mistake([key], `applies only to a source with a ${needed}; remove it`);
    }
    if (source.url !== undefined && source.encoding !== undefined && !isEncoding(source.encoding)) {
      mistake(["encoding"], "no encoding has this name; try utf-8, windows-1252 or utf-16le");
    }
    if (source.markup === "only" && source.task !== "events") {
      mistake(["markup"], "markup gives events only; remove it, or use the events task");
    }
  })
  // A fragment is never sent to the site, so only a page's scripts can tell it from the address without.
  .transform((source) => (source.url && !source.render ? { ...source, url: source.url.replace(/#.*/, "") } : source))
  .transform((source) => ({ ...source, key: source.key ?? source.file ?? keyOfUrl(source.url ?? "") }));

export const sourceSchema = z.preprocess((value) => (typeof value === "string" ? { url: value } : value), longForm);
export type SourceConfig = z.infer<typeof sourceSchema>;

/** The address under which a source is reported. */
export function sourceUrl(source: SourceConfig): string {
  return source.url ?? `file:${source.file}`;
}

const addressForms = [z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()];

export const fetchSchema = z.strictObject({
  allowPrivate: oneOrMany(
    z
      .string()
      .refine(
        (entry) => addressForms.some((form) => form.safeParse(entry).success),
        "write an IP address or a CIDR range, such as 192.168.1.20 or 127.0.0.0/8, with no host name or port",
      ),
  )
    .default([])
    .describe("Private addresses or CIDR ranges that may be fetched, such as 127.0.0.0/8."),
  contact: z
    .string()
    .regex(/^[ -~]{1,200}$/, "write an address in plain ASCII, such as https://calendar.example/about")
    .optional()
    .describe("A web or mail address, added to the user agent so that a site's owner can reach you."),
  timeoutSeconds: z.number().positive().max(600).default(30).describe("The time allowed for one request."),
  maxMegabytes: z.number().positive().max(200).default(20).describe("The largest answer, after decompression."),
  perHost: z.int().min(1).max(64).default(6).describe("Requests at once to one host, from each fetcher."),
  retries: z.int().min(0).max(5).default(2).describe("Further tries after a dropped connection, a 429 or a 5xx."),
  maxPages: maxPages.default(50).describe("Pages that one source may lead to, through links, frames or a sitemap."),
  maxImages: maxImages.default(6).describe("Posters of one page that are sent to the model."),
});
export type FetchConfig = z.infer<typeof fetchSchema>;
