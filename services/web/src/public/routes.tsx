import { hashSchema } from "@vigie/contracts";
import { isEvent, isPublishedImage } from "@vigie/records";
import { dayOf } from "@vigie/runtime";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { etag } from "hono/etag";
import { z } from "zod";
import type { WebEnv } from "../context.ts";
import { notFound } from "../errors.tsx";
import { markup } from "../ui/document.tsx";
import { AgendaPage } from "./agenda-page.tsx";
import { changesFeed, cursorAt, sinceSchema } from "./changes.ts";
import { perRecord, upcomingRecords } from "./edition.ts";
import { itemOf } from "./item.ts";
import { keptAnswers } from "./kept-answers.ts";
import { sendImage } from "./posters.ts";

const CHANGES_A_PAGE = 100;

export function publicRoutes() {
  const answer = keptAnswers();
  const jsonOf = perRecord<string>();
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
        const items = upcomingRecords(edition).map((record) =>
          jsonOf(record, root, () => JSON.stringify(itemOf(record, audience))),
        );
        return `{"cursor":"${cursorAt(edition.sequence, now)}","more":false,"records":[${items.join(",")}]}`;
      });
    })
    .get("/posters/:hash", etag(), async (c) => {
      const hash = hashSchema.safeParse(c.req.param("hash")).data;
      if (!hash || !(await isPublishedImage(c.env.db, hash))) throw notFound("poster");
      return sendImage(c, hash, "public, max-age=3600");
    });
}
