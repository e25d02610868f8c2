import { z } from "zod";
import { parsedEventSchema } from "./event-data.ts";
import { hashSchema } from "./ids.ts";

const snapshotImageSchema = z.object({
  hash: hashSchema,
  mediaType: z.enum(["image/jpeg", "image/png", "image/webp"]),
  width: z.int().positive(),
  height: z.int().positive(),
});
export type SnapshotImage = z.infer<typeof snapshotImageSchema>;

const unreadableSchema = z.object({ uid: z.string().optional(), title: z.string().optional() });
export type Unreadable = z.infer<typeof unreadableSchema>;

/**
 * All that a page gives to read, and nothing else: the snapshot's hash goes into the fingerprint, so
 * anything that varies between two fetches of the same content would be paid for.
 */
export const snapshotSchema = z.object({
  /** Headings are `#` lines. A blank line separates blocks, and one entry of a list stays within one block. */
  text: z.string(),
  images: z.array(snapshotImageSchema),
  /** Present, even if empty, when a parser read the page. A model then judges at most their relevance. */
  events: z.array(parsedEventSchema).optional(),
  /** The events that the parser met and could not read. One with neither a lasting id nor a title may be any. */
  unreadable: z.array(unreadableSchema).optional(),
  /** The events are a calendar file's, and not a page's markup. */
  fromCalendar: z.literal(true).optional(),
});
export type Snapshot = z.infer<typeof snapshotSchema>;
