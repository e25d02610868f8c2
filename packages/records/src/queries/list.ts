import { dayOf } from "@vigie/runtime";
import { anyOf, type Db } from "@vigie/store";
import { sql } from "kysely";
import { foldText } from "../text/fold.ts";
import type { RecordFilter, RecordView } from "../views.ts";
import { viewOf } from "./view.ts";

/** The instant, and the zone in which it gives today's date. */
export interface Today {
  now: Date;
  timezone: string;
}

const STREAM_PAGE = 1000;

/** The records that exist, in the order of `ids`. */
export async function getRecords(db: Db, ids: readonly string[], { now }: { now: Date }): Promise<RecordView[]> {
  if (ids.length === 0) return [];
  const rows = await db
    .selectFrom("record_states")
    .leftJoin("record_changes", "record_id", "id")
    .select(["id", "state", "revision", "at"])
    .where("id", "=", anyOf(ids))
    .execute();
  const byId = new Map(rows.map((row) => [row.id, viewOf(row, now)]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

function matching(db: Db, filter: RecordFilter & Today) {
  const { status, source, task, flag, needsReview, search = "", now, timezone } = filter;
  const when = filter.when ?? (needsReview ? "current" : undefined);
  let query = db.selectFrom("records").where("status", status ? "=" : "!=", status ?? "merged");
  if (task) query = query.where("task", "=", task);
  if (needsReview !== undefined) query = query.where("needs_review", "=", needsReview);
  if (when) query = query.where("last_day", when === "current" ? ">=" : "<", dayOf(now, timezone));
  if (flag) query = flag === "any" ? query.where("flags", "!=", "") : query.where("flags", "like", `% ${flag} %`);
  if (source)
    query = query.where("id", "in", db.selectFrom("record_links").select("record_id").where("source", "=", source));
  for (const word of foldText(search).split(" ").filter(Boolean).slice(0, 10)) {
    query = query.where("search", "like", `%${word}%`);
  }
  return query;
}

/** One page of records, soonest first, and how many match in all. */
export async function listRecords(
  db: Db,
  { limit = 50, offset = 0, ...filter }: RecordFilter & Today & { limit?: number; offset?: number },
): Promise<{ records: RecordView[]; total: number }> {
  // An index gives the whole list and the queue in order. Other filters take one pass, for both the count and the page.
  const { status, source, task, flag, search } = filter;
  const passes = sql.raw(status || source || task || flag || search ? "materialized" : "not materialized");
  const { rows } = await sql<{ total: number; ids: string[] }>`
    with found as ${passes} (${matching(db, filter).select(["id", "sort_key"])})
    select (select count(*)::int from found) as total,
      to_jsonb(array(select id from found order by sort_key, id limit ${limit} offset ${offset})) as ids`.execute(db);
  return { records: await getRecords(db, rows[0]?.ids ?? [], filter), total: rows[0]?.total ?? 0 };
}

/** Every matching record, soonest first, without holding them all. */
export async function* allRecords(db: Db, filter: RecordFilter & Today): AsyncGenerator<RecordView> {
  const rows = await matching(db, filter).select("id").orderBy("sort_key").orderBy("id").execute();
  for (let done = 0; done < rows.length; done += STREAM_PAGE) {
    const ids = rows.slice(done, done + STREAM_PAGE).map((row) => row.id);
    yield* await getRecords(db, ids, filter);
  }
}
