import { dayOf } from "@vigie/runtime";
import { anyOf, type Db, json } from "@vigie/store";
import { sql } from "kysely";
import type { Today } from "./list.ts";

/**
 * For each source that has one, the last day of the latest event that its pages show, which may be past. It is
 * `NO_END` for a series with no end and for custom records.
 */
export async function lastEventDays(db: Db, sources: readonly string[]): Promise<Map<string, string>> {
  const { rows } = await sql<{ source: string; last_day: string }>`
    select wanted.source, link.last_day from jsonb_array_elements_text(${json(sources)}) as wanted(source),
    lateral (select last_day from record_links where source = wanted.source and present
      order by last_day desc limit 1) as link`.execute(db);
  return new Map(rows.map((row) => [row.source, row.last_day]));
}

/** Whether a page of any of these sources shows a record that has not ended, whatever its status. */
export async function hasCurrentRecord(db: Db, sources: readonly string[], { now, timezone }: Today): Promise<boolean> {
  const found = await db
    .selectFrom("record_links")
    .select("record_id")
    .where("source", "=", anyOf(sources))
    .where("last_day", ">=", dayOf(now, timezone))
    .where("present", "=", true)
    .limit(1)
    .executeTakeFirst();
  return found !== undefined;
}

/** The contents that records refer to, as a query of one column, `hash`: execute it, or use it in `not in`. */
export function recordContentHashes(db: Db) {
  return db.selectFrom("record_images").select("hash").distinct();
}

/** Whether an image belongs to a published record, and so may be served with no login. */
export async function isPublishedImage(db: Db, hash: string): Promise<boolean> {
  const found = await db
    .selectFrom("record_images")
    .innerJoin("records", "id", "record_id")
    .select("id")
    .where("hash", "=", hash)
    .where("status", "=", "published")
    .limit(1)
    .executeTakeFirst();
  return found !== undefined;
}
