import { hashSchema, sha256 } from "@vigie/contracts";
import { type AgendaEntry, isEvent, isPublishedImage, publicCursor, type RecordView } from "@vigie/records";
import { addDays, DAY_MS, dayOf } from "@vigie/runtime";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { etag } from "hono/etag";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Visit, WebContext, WebEnv } from "../context.ts";
import { notFound } from "../errors.tsx";
import { markup } from "../ui/document.tsx";
import { pageNumberSchema } from "../ui/parts.tsx";
import { AgendaPage } from "./agenda-page.tsx";
import { changesFeed, cursorAt, type Feed, sinceSchema } from "./changes.ts";
import type { CalendarSettings } from "./icalendar.ts";
import { comingYear, itemOf, listedOccurrences } from "./item.ts";
import { sendImage } from "./posters.ts";
import { eventsLastingUntil } from "./published.ts";

/** A subscribed calendar drops what leaves the feed, and last week's evening should not vanish at midnight. */
const PAST_DAYS = 30;
const CHANGES_A_PAGE = 200;
const CACHE_BYTES = 64 * 1024 * 1024;

const querySchema = z.object({ lang: z.enum(["en", "fr"]).optional(), page: pageNumberSchema });

/** What is public on one day, after one change. */
interface Edition {
  sequence: number;
  records: RecordView[];
  /** From today on, in order. */
  entries: AgendaEntry[];
}

async function loadEdition({ db, now, config: { timezone } }: Visit, sequence: number): Promise<Edition> {
  const records = await eventsLastingUntil(db, addDays(dayOf(now, timezone), -PAST_DAYS), now);
  const window = comingYear({ now, timezone });
  const entries = records
    .flatMap((record) => listedOccurrences(record, window).map((each) => ({ ...each, recordId: record.id, record })))
    .filter(({ startsAt, endsAt }) => startsAt >= window.from || endsAt > window.from)
    .sort((a, b) => a.startsAt.getTime() - b.startsAt.getTime());
  return { sequence, records, entries };
}

const upcomingRecords = ({ entries }: Edition) => [...new Set(entries.map((entry) => entry.record))];

type Writer = (edition: Edition, settings: CalendarSettings, page: number) => string | Promise<string>;

/** Anyone may ask, so each answer is made once for each change and each day, however many ask at once. */
function cachedAnswers() {
  const editions = new LRUCache<string, Edition, () => Promise<Edition>>({
    max: 1,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => context(),
  });
  const answers = new LRUCache<string, { body: Uint8Array<ArrayBuffer>; tag: string }>({
    max: 100,
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ body }) => body.length,
  });
  return async (c: WebContext, type: string, write: Writer) => {
    const { db, now, root, path, config } = c.env;
    const { timezone } = config;
    const { lang: locale = config.locale, page } = querySchema.parse(c.req.query());
    const settings = {
      title: config.web.title ?? "Agenda",
      locale,
      timezone,
      root,
      window: comingYear({ now, timezone }),
    };
    // Read before the records, so that a change in between is sent twice and not missed.
    const sequence = await publicCursor(db);
    const editionKey = JSON.stringify([sequence, timezone, dayOf(now, timezone), Math.floor(now.getTime() / DAY_MS)]);
    const key = JSON.stringify([editionKey, path, page, settings, config.locale]);
    let answer = answers.get(key);
    if (!answer) {
      const edition = await editions.forceFetch(editionKey, { context: () => loadEdition(c.env, sequence) });
      const body = answers.get(key)?.body ?? new TextEncoder().encode(await write(edition, settings, page));
      answer = { body, tag: `"${sha256(body).slice(0, 32)}"` };
      answers.set(key, answer);
    }
    const headers = { "Content-Type": `${type}; charset=utf-8`, "Cache-Control": "no-cache", ETag: answer.tag };
    // A 304 is decided here, since wrapping megabytes in a response copies them.
    const known = c.req.header("if-none-match")?.includes(answer.tag);
    return known ? c.body(null, 304, headers) : c.body(answer.body, 200, headers);
  };
}

export function publicRoutes() {
  const answer = cachedAnswers();
  const anyOrigin = cors({ allowMethods: ["GET"], exposeHeaders: ["ETag"] });
  return new Hono<WebEnv>()
    .get("/agenda", (c) =>
      answer(c, "text/html", ({ entries }, { title, locale, timezone }, page) =>
        markup(c, <AgendaPage {...{ title, locale, entries, page }} today={dayOf(c.env.now, timezone)} />),
      ),
    )
    .on(["GET", "OPTIONS"], "/agenda.ics", anyOrigin, async (c) => {
      const { writeCalendar } = await import("./icalendar.ts");
      return answer(c, "text/calendar", ({ records }, settings) => writeCalendar(records, settings));
    })
    .on(["GET", "OPTIONS"], "/agenda.rss", anyOrigin, async (c) => {
      const { writeRss } = await import("./rss.ts");
      return answer(c, "application/rss+xml", (edition, settings) => writeRss(upcomingRecords(edition), settings));
    })
    .on(["GET", "OPTIONS"], "/agenda.json", anyOrigin, etag(), async (c) => {
      const { db, now, root, config } = c.env;
      const audience = { now, root, timezone: config.timezone };
      const { since } = z.object({ since: sinceSchema.optional() }).parse(c.req.query());
      if (since !== undefined) {
        const feed = await changesFeed(db, since, CHANGES_A_PAGE, audience);
        return c.json({ ...feed, records: feed.records.filter(isEvent) }, 200, { "Cache-Control": "no-cache" });
      }
      return answer(c, "application/json", (edition) => {
        const records = upcomingRecords(edition).map((record) => itemOf(record, audience));
        return JSON.stringify({ cursor: cursorAt(edition.sequence, now), more: false, records } satisfies Feed);
      });
    })
    .get("/posters/:hash", etag(), async (c) => {
      const hash = hashSchema.safeParse(c.req.param("hash")).data;
      if (!hash || !(await isPublishedImage(c.env.db, hash))) throw notFound("poster");
      return sendImage(c, hash, "public, max-age=3600");
    });
}
