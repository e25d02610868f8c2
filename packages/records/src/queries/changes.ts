import type { Db } from "@vigie/store";
import type { PublicChange } from "../views.ts";
import { viewOf } from "./view.ts";

/**
 * What changed in public after `cursor` (0 for everything), in the order of commits: each record's latest change, so
 * a reader that keeps the last cursor misses nothing.
 */
export async function changesSince(
  db: Db,
  cursor: number,
  { now, limit = 500 }: { now: Date; limit?: number },
): Promise<PublicChange[]> {
  const rows = await db
    .selectFrom(
      db.selectFrom("record_changes").selectAll().where("seq", ">", cursor).orderBy("seq").limit(limit).as("c"),
    )
    .leftJoin("record_states", "id", "record_id")
    .select(["record_id", "task", "seq", "revision", "at", "state"])
    .orderBy("seq")
    .execute();
  return rows.map((row) => {
    const record = row.state ? viewOf(row, now) : undefined;
    const { seq, record_id: id, task, revision, at } = row;
    return { cursor: seq, id, task, revision, at, record: record?.status === "published" ? record : undefined };
  });
}

/** The latest cursor. With today's date, which moves horizons, it makes an ETag for anything public. */
export async function publicCursor(db: Db): Promise<number> {
  const row = await db.selectFrom("record_changes").select("seq").orderBy("seq", "desc").limit(1).executeTakeFirst();
  return row?.seq ?? 0;
}
