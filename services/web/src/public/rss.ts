import { eventOf, type RecordView } from "@vigie/records";
import { generateRssFeed } from "feedsmith";
import { html } from "hono/html";
import type { CalendarSettings } from "./icalendar.ts";
import { linkOf, listedOccurrences, placeOf, posterPath } from "./item.ts";
import { feedText, WORDS, whenText } from "./words.ts";

const MAX_ITEMS = 200;

const changedAt = (record: RecordView) => record.publicChangedAt ?? record.updatedAt;

/** The upcoming events that were published or changed last. */
export function writeRss(records: RecordView[], { title, locale, root, window }: CalendarSettings): string {
  const items = [];
  for (const record of records.toSorted((a, b) => changedAt(b).getTime() - changedAt(a).getTime())) {
    if (items.length === MAX_ITEMS) break;
    const upcoming = listedOccurrences(record, window).filter(({ endsAt }) => endsAt >= window.from);
    const next = upcoming.find(({ state }) => !state) ?? upcoming[0];
    if (!next) continue;
    const { price, organiser } = eventOf(record);
    const poster = posterPath(record);
    const lines = [whenText(next, locale), placeOf(record, next), next.description, organiser, price].filter(Boolean);
    // Readers take a description for HTML, so its text is escaped once for that, and again for XML.
    const paragraphs = html`${lines.map((line) => html`<p>${line}</p>`)}${poster && html`<img src="${root + poster}" alt="">`}`;
    items.push({
      title: feedText(
        `${next.state ? `[${WORDS[locale][next.state]}] ` : ""}${next.title} · ${whenText(next, locale)}`,
      ),
      link: linkOf(record) ?? `${root}/agenda`,
      description: feedText(`${paragraphs}`),
      guid: { value: feedText(record.id), isPermaLink: false },
      pubDate: changedAt(record),
    });
  }
  return generateRssFeed({
    title,
    link: `${root}/agenda`,
    description: WORDS[locale].description,
    language: locale,
    atom: { links: [{ href: `${root}/agenda.rss`, rel: "self", type: "application/rss+xml" }] },
    items,
  });
}
