import type { ParsedEvent, Snapshot, SnapshotImage, SourceConfig } from "@vigie/contracts";
import type { Content } from "@vigie/store";

export type Format = "page" | "calendar" | "feed" | "sitemap" | "sitemap-index" | "pdf" | "image" | "text";

export interface ScaledImage {
  image: SnapshotImage;
  /** Absent when the store holds it already. */
  content?: Content;
}

/** What a document points to, and what its owner should know. It is remembered beside the snapshot. */
export interface Leads {
  format: Format;
  /** Addresses of images that may be posters, the likeliest first. */
  posters: string[];
  /** Without a poster there would be nothing to read. */
  needsPoster: boolean;
  /** Why the page is unreachable, should none of its images be a poster. */
  wallUnlessPoster?: string;
  /** Addresses to read as further pages of the source. */
  next: string[];
  /** Calendars and feeds that could be sources of their own. */
  feeds: string[];
  markup?: { kinds: string[]; events: number };
  notes: string[];
}

/** All that one document's bytes give. */
export interface Reading {
  text: string;
  events?: ParsedEvent[];
  unreadable?: Snapshot["unreadable"];
  /** The document's own pictures: a scan's pages, or the image that it is. */
  images: ScaledImage[];
  leads: Leads;
}

/** Everything but the bytes that a reading depends on. A remembered reading is good for the same settings only. */
export interface ReadSettings extends Pick<SourceConfig, "follow" | "select" | "ignore" | "markup" | "encoding"> {
  /** The address that the page is reported under. */
  url: string;
  /** The source's own address, as opposed to one that it led to. */
  isEntry: boolean;
  wantsEvents: boolean;
  zone: string;
  maxImages: number;
}

export function readingOf(format: Format, given: Partial<Omit<Reading, "leads"> & Leads>): Reading {
  const { text = "", events, unreadable, images = [], ...leads } = given;
  return {
    text,
    events,
    unreadable,
    images,
    leads: { format, posters: [], needsPoster: false, next: [], feeds: [], notes: [], ...leads },
  };
}
