import {
  eventOf,
  instantOf,
  isEvent,
  type Occurrence,
  type RecordView,
  recordOccurrences,
  type SourceLink,
  type Window,
} from "@vigie/records";
import { DAY_MS, dayOf } from "@vigie/runtime";
import { z } from "zod";
import { webAddress } from "../ui/format.ts";

/** How far ahead a series is expanded. */
export const SERIES_DAYS = 366;
export const ALL_TIME: Window = { from: new Date("1900-01-01"), to: new Date("9000-01-01") };
const MAY_BE_SECRET = /\.ics\b|[?&][\w-]{0,30}(token|key|secret|auth|sig|pass|ical)/i;

const stateSchema = z.enum(["published", "cancelled", "postponed"]);

/** The whole of what the public and the webhook learn of a record. */
export const itemSchema = z.object({
  id: z.string(),
  task: z.string(),
  revision: z.int().describe("Grows with each public change."),
  state: z.enum([...stateSchema.options, "withdrawn"]),
  updatedAt: z.iso.datetime(),
  data: z.record(z.string(), z.unknown()).nullable().describe("Null once withdrawn."),
  occurrences: z.array(
    z.object({
      start: z.string().describe("ISO 8601 with an offset, or a date for an all-day event."),
      end: z.string().optional().describe("For an all-day event, its last day."),
      state: stateSchema,
      title: z.string(),
      venue: z.string().optional(),
    }),
  ),
  sources: z.array(z.string()).describe("The pages that announce it."),
  poster: z.string().nullable(),
});
export type Item = z.infer<typeof itemSchema>;

export interface Audience {
  now: Date;
  timezone: string;
  /** What the addresses of posters start with. */
  root: string;
}

/** From the start of today, so that the answer stays the same all day. */
export function comingYear({ now, timezone }: Omit<Audience, "root">): Window {
  const from = instantOf(dayOf(now, timezone), timezone);
  return { from, to: new Date(from.getTime() + SERIES_DAYS * DAY_MS) };
}

/** A single event's one occurrence whatever its date, or a series' within the window. */
export function listedOccurrences(record: RecordView, window: Window): Occurrence[] {
  return recordOccurrences(record, record.data.recurrence ? window : ALL_TIME);
}

/** A calendar's address is often its only password, and is of no use to a reader anyway. */
const isSecret = ({ url, fromCalendar }: SourceLink) => fromCalendar || MAY_BE_SECRET.test(url);

function publicSources({ links }: RecordView): string[] {
  return [...new Set(links.filter((link) => !isSecret(link)).flatMap(({ url }) => webAddress(url) ?? []))];
}

/** The event's own link, unless it leads back to a secret source, as `#details` on such a page does. */
function ownLink({ data, links }: RecordView): string | undefined {
  const pageOf = (url: unknown) => webAddress(url)?.split("#")[0];
  const leadsBack = links.some((link) => isSecret(link) && pageOf(link.url) === pageOf(data.url));
  return leadsBack ? undefined : webAddress(data.url);
}

/** Where a reader learns more: the event's own link, or else the page that announces it. */
export function linkOf(record: RecordView): string | undefined {
  return ownLink(record) ?? publicSources(record)[0];
}

export function posterPath({ imageHashes: [hash] }: RecordView): string | undefined {
  return hash && `/posters/${hash}`;
}

export function placeOf(record: RecordView, { venue }: Pick<Occurrence, "venue">): string {
  const { address, town } = eventOf(record);
  // An occurrence that was moved elsewhere is not at the series' address.
  const parts = venue === record.data.venue ? [venue, address, town && !address?.includes(town) && town] : [venue];
  return [...new Set(parts)].filter(Boolean).join(", ");
}

export function itemOf(record: RecordView, audience: Audience): Item {
  const poster = posterPath(record);
  return {
    id: record.id,
    task: record.task,
    revision: record.publicRevision,
    state: (isEvent(record) && eventOf(record).state) || "published",
    updatedAt: (record.publicChangedAt ?? record.updatedAt).toISOString(),
    data: isEvent(record) ? { ...record.data, url: ownLink(record) } : record.data,
    occurrences: listedOccurrences(record, comingYear(audience)).map(({ start, end, state, title, venue }) => ({
      start,
      end,
      state: state ?? "published",
      title,
      venue,
    })),
    sources: publicSources(record),
    poster: poster ? audience.root + poster : null,
  };
}
