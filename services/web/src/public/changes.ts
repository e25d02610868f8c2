import { changesSince, type PublicChange, publicCursor } from "@vigie/records";
import { addDays, DAY_MS, dayOf } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { z } from "zod";
import { eventsLastingUntil } from "./edition.ts";
import { type Audience, type Item, itemOf, itemSchema, SERIES_DAYS } from "./item.ts";

export const feedSchema = z.object({
  cursor: z.string().describe("Give it back as `since` to get what changes next."),
  more: z.boolean().describe("Further changes are waiting: ask again at once."),
  records: z.array(itemSchema),
});
type Feed = z.infer<typeof feedSchema>;

const CURSOR = /^(\d{1,15})(?:-(\d{1,6}))?$/;

export const sinceSchema = z.union([z.string().regex(CURSOR), z.iso.datetime({ offset: true }), z.iso.date()], {
  error: "give the cursor of an earlier answer, 0, or a time such as 2027-03-01T10:00:00Z",
});

const weekOf = (time: Date) => Math.floor(time.getTime() / (7 * DAY_MS));

/**
 * A series with no end gains occurrences as time passes, with no change to its record. So a cursor also holds the
 * week in which it was given, and a reader who comes with an older one is sent those series again.
 */
export function cursorAt(sequence: number, time: Date): string {
  return `${sequence}-${weekOf(time)}`;
}

async function positionOf(db: Db, since: string, now: Date): Promise<{ sequence: number; week: number }> {
  const [, sequence, week = weekOf(now)] = CURSOR.exec(since) ?? [];
  if (sequence) return { sequence: Number(sequence), week: Number(week) };
  const latest = await publicCursor(db);
  // A change's time is from before its commit, so times and sequence numbers need not be in the same order.
  const first = await db
    .selectFrom("record_changes")
    .select("seq")
    .where("at", ">=", new Date(since))
    .orderBy("seq")
    .limit(1)
    .executeTakeFirst();
  return { sequence: first ? first.seq - 1 : latest, week: weekOf(new Date(since)) };
}

function changedItem({ id, task, revision, at, record }: PublicChange, audience: Audience): Item {
  if (record) return itemOf(record, audience);
  const emptied = { data: null, occurrences: [], sources: [], poster: null };
  return { id, task, revision, state: "withdrawn", updatedAt: at.toISOString(), ...emptied };
}

/** Each record that changed in public after `since`, as it now stands. */
export async function changesFeed(db: Db, since: string, limit: number, audience: Audience): Promise<Feed> {
  const { now, timezone } = audience;
  const { sequence, week } = await positionOf(db, since, now);
  const found = await changesSince(db, sequence, { now, limit: limit + 1 });
  const changes = found.slice(0, limit);
  const items = new Map(changes.map((change) => [change.id, changedItem(change, audience)]));
  const last = changes.at(-1)?.cursor ?? sequence;
  if (found.length > limit) return { cursor: `${last}-${week}`, more: true, records: [...items.values()] };
  if (week < weekOf(now)) {
    // A series that ends within half a year was already whole in any answer of the last half year.
    const farOff = addDays(dayOf(now, timezone), SERIES_DAYS / 2);
    for (const record of await eventsLastingUntil(db, farOff, now)) {
      if (record.data.recurrence) items.set(record.id, itemOf(record, audience));
    }
  }
  return { cursor: cursorAt(last, now), more: false, records: [...items.values()] };
}
