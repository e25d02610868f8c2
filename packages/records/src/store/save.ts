import type { Db } from "@vigie/store";
import { anyOf, insertAny, json, type Row, upsert, type Write, writeAtOnce } from "@vigie/store";
import { sql } from "kysely";
import { same, unique } from "../data.ts";
import { exists, instantOf } from "../dates/local-time.ts";
import { keysOf } from "../identity/keys.ts";
import { linksOf } from "../queries/view.ts";
import { eventOf, isEvent, type RecordState } from "../record.ts";
import { flagsOf, lastDay, needsReview, zoneOf } from "../standing.ts";
import { foldText } from "../text/fold.ts";
import type { WorkingSet } from "./working-set.ts";

const SEARCHED_LENGTH = 400;

function sortKey(record: RecordState): string {
  if (!isEvent(record)) return `~${record.createdAt}`;
  const { start: first, recurrence: { dates = [], overrides = [] } = {} } = eventOf(record);
  // An occurrence may have been moved to before the first one.
  const [start = first] = [first, ...dates, ...overrides.map((override) => override.start)].sort();
  return exists(start) ? instantOf(start, zoneOf(record)).toISOString() : start;
}

function summaryRow(record: RecordState): Row<"records"> {
  const flags = flagsOf(record);
  const { title, venue, town, organiser } = record.data;
  const searched = isEvent(record) ? [title, venue, town, organiser] : Object.values(record.data).flat();
  return {
    id: record.id,
    task: record.task,
    status: record.status,
    needs_review: needsReview(record, flags),
    flags: flags.length > 0 ? ` ${flags.map((flag) => flag.code).join(" ")} ` : "",
    search: foldText(searched.filter((value) => typeof value !== "object").join(" ")).slice(0, SEARCHED_LENGTH),
    sort_key: sortKey(record),
    last_day: lastDay(record),
  };
}

function linkRows(record: RecordState): Row<"record_links">[] {
  const last = lastDay(record);
  return unique(record.sightings.map((sighting) => sighting.pageId)).map((pageId) => {
    const own = record.sightings.filter((sighting) => sighting.pageId === pageId);
    const present = own.some((sighting) => !sighting.goneOn);
    // A page's own date may be later than an edited one, and the page must still find its record then.
    const days = isEvent(record)
      ? [last, ...own.map(({ data }) => lastDay({ ...record, data, revision: {} }))]
      : [present ? last : ""];
    return {
      page_id: pageId,
      record_id: record.id,
      source: own[0]?.source ?? "",
      last_day: days.sort().at(-1) ?? last,
      present,
    };
  });
}

function imageRows({ id, sightings }: RecordState): Row<"record_images">[] {
  return unique(sightings.flatMap((sighting) => sighting.images ?? [])).map((hash) => ({ record_id: id, hash }));
}

function keyRows(record: RecordState): Row<"record_keys">[] {
  return Array.from(keysOf(record), ([key, title]) => ({ key, record_id: record.id, title }));
}

function publicFace(record: RecordState | undefined) {
  return record?.status === "published" ? [record.data, linksOf(record), imageRows(record)] : undefined;
}

/** Numbers these records' public changes. The caller holds the lock. */
async function announce(trx: Db, records: { id: string; task: string }[], now: Date): Promise<void> {
  if (records.length === 0) return;
  await sql`insert into record_changes (record_id, task, seq, revision, at)
    select item->>'id', item->>'task', (select coalesce(max(seq), 0) from record_changes) + place, 1, ${now}::timestamptz
    from jsonb_array_elements(${json(records.map(({ id, task }) => ({ id, task })))}) with ordinality as list(item, place)
    on conflict (record_id) do update
    set task = excluded.task, seq = excluded.seq, revision = record_changes.revision + 1, at = excluded.at`.execute(
    trx,
  );
}

/** Writes what changed, and `also`, in a few statements whatever the number of records. */
export async function save(set: WorkingSet, also?: Write): Promise<void> {
  const { db, stored } = set;
  const records = [...set.changed.values()];
  const former = [...set.changed.keys(), ...set.removed].flatMap((id) => stored.get(id) ?? []);
  const difference = <Item>(rowsOf: (record: RecordState) => Item[], keyOf: (row: Item) => string) => {
    const before = new Map(former.flatMap(rowsOf).map((row) => [keyOf(row), row]));
    const written = records.flatMap(rowsOf).filter((row) => {
      const old = before.size > 0 ? before.get(keyOf(row)) : undefined;
      return !(old && before.delete(keyOf(row)) && same(old, row));
    });
    return { written, removed: [...before.values()] };
  };
  const summaries = difference(
    (record) => [summaryRow(record)],
    (row) => row.id,
  );
  const links = difference(linkRows, (row) => `${row.page_id} ${row.record_id}`);
  const images = difference(imageRows, (row) => `${row.hash} ${row.record_id}`);
  const keys = difference(keyRows, (row) => `${row.key} ${row.record_id}`);

  const states = records.map((state) => ({ id: state.id, state }));
  // Looking for a row to overwrite takes nearly as long as inserting one, and first readings make most rows.
  const isAllNew = records.every(({ id }) => set.invented.has(id));
  const write: typeof upsert = isAllNew ? (trx, table, _key, rows) => insertAny(trx, table, rows) : upsert;
  await writeAtOnce(db, [
    write(db, "records", ["id"], summaries.written),
    write(db, "record_states", ["id"], states),
    write(db, "record_links", ["page_id", "record_id"], links.written),
    write(db, "record_keys", ["key", "record_id"], keys.written),
    write(db, "record_images", ["record_id", "hash"], images.written),
    removal("record_links", ["page_id", "record_id"], links.removed),
    removal("record_keys", ["key", "record_id"], keys.removed),
    removal("record_images", ["record_id", "hash"], images.removed),
    insertAny(db, "record_history", set.history),
    also,
  ]);
  const shown = records.filter((record) => !same(publicFace(stored.get(record.id)), publicFace(record)));
  const withdrawn = former.filter((record) => set.removed.has(record.id) && record.status === "published");
  await announce(db, [...shown, ...withdrawn], set.now);
  if (set.removed.size === 0) return;
  const removed = anyOf([...set.removed]);
  await db.deleteFrom("records").where("id", "=", removed).execute();
  await db.deleteFrom("record_states").where("id", "=", removed).execute();
  await db.deleteFrom("record_history").where("record_id", "=", removed).execute();
}

function removal(table: string, key: string[], rows: object[]): Write {
  if (rows.length === 0) return undefined;
  const columns = sql.join(key.map((column) => sql.ref(column)));
  return sql`delete from ${sql.table(table)} where (${columns}) in (
    select ${columns} from jsonb_populate_recordset(null::${sql.table(table)}, ${json(rows)}))`;
}
