import { type ColumnType, type OperationNodeSource, type RawBuilder, type Selectable, sql } from "kysely";
import type { Db, Tables } from "./database.ts";

/** A jsonb column. It is written with `json()` or `insertRows()`, since the drivers encode bare values differently. */
export type Json<Value> = ColumnType<Value, RawBuilder<Value>, RawBuilder<Value>>;

export type Row<Table extends keyof Tables> = Selectable<Tables[Table]>;

/** NUL and half a surrogate pair, which jsonb refuses. Matching `\\` too keeps an escaped backslash out of it. */
const REFUSED_ESCAPE = /\\(?:\\|u0000|ud[89a-f][0-9a-f]{2})/g;

export function json<Value>(value: Value): RawBuilder<Value> {
  const written = JSON.stringify(value);
  const text = written.includes("\\u")
    ? written.replace(REFUSED_ESCAPE, (found) => (found === "\\\\" ? found : "\\ufffd"))
    : written;
  return sql<Value>`${text}::text::jsonb`;
}

/** For `where("id", "=", anyOf(ids))`: one parameter whatever the number of values, none included. */
export function anyOf(values: readonly string[]): RawBuilder<string> {
  return sql<string>`any(array(select jsonb_array_elements_text(${json(values)})))`;
}

/** Column names come from the code, never from outside. One raw list compiles much faster than a node for each. */
const names = (columns: readonly string[]) => sql.raw(`"${columns.join('", "')}"`);

/**
 * Inserts any number of rows through one parameter, which is several times faster than a parameter a value.
 * The first row names the columns; bytea is not supported. Chain `onConflict` and `returning` as usual.
 */
export function insertRows<Table extends keyof Tables>(db: Db, table: Table, rows: readonly Partial<Row<Table>>[]) {
  const columns = Object.keys(rows[0] ?? {});
  if (columns.length === 0) throw new Error(`insertRows needs at least one row for ${table}`);
  return db
    .insertInto(table)
    .columns(columns as (keyof Tables[Table] & string)[])
    .expression(
      sql`select ${names(columns)}
        from jsonb_populate_recordset(null::${sql.table(table)}, ${json(rows)})`,
    );
}

/** An insert, update or delete; absent when there is nothing to write. */
export type Write = OperationNodeSource | undefined;

/**
 * Makes several writes in one statement, and so in one round trip. They run in no set order and do not see each
 * other's rows, so no two may touch the same row.
 */
export async function writeAtOnce(db: Db, writes: readonly Write[], { unsynced = false } = {}): Promise<void> {
  const parts = writes.flatMap((write, index) => (write ? sql`${sql.raw(`write${index}`)} as (${write})` : []));
  if (parts.length > 0) await sql`with ${sql.join(parts)} select ${unsynced ? UNSYNCED : sql``}`.execute(db);
}

/** Like `insertRows`, for rows that may be none. */
export function insertAny<Table extends keyof Tables>(...given: Parameters<typeof insertRows<Table>>): Write {
  return given[2].length > 0 ? insertRows(...given) : undefined;
}

/** Inserts rows, or overwrites the given columns of those whose key exists. No two rows may share a key. */
export function upsert<Table extends keyof Tables>(
  db: Db,
  table: Table,
  key: readonly (keyof Tables[Table] & string)[],
  rows: readonly Partial<Row<Table>>[],
): Write {
  if (rows.length === 0) return undefined;
  const updates = Object.keys(rows[0] ?? {}).map((column) => `"${column}" = excluded."${column}"`);
  return insertRows(db, table, rows).modifyEnd(
    sql`on conflict (${names(key)}) do update set ${sql.raw(updates.join())}`,
  );
}

export function upsertRows<Table extends keyof Tables>(...given: Parameters<typeof upsert<Table>>): Promise<void> {
  return writeAtOnce(given[0], [upsert(...given)]);
}

/**
 * Add it to what a lone statement returns, and on PGlite its commit does not wait for the disk: the next one that waits
 * does so for both. Only for a write whose loss is no worse than a crash just before it. It does nothing on a server,
 * which could crash and lose the write while this process went on relying on it.
 */
export const UNSYNCED = sql<string>`set_config('synchronous_commit',
  coalesce(current_setting('vigie.least_commit', true), current_setting('synchronous_commit')), true)`.as("unsynced");

/** Makes transactions that name the same lock take turns. It is released when the transaction ends. */
export async function lockForTransaction(trx: Db, name: string): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`.execute(trx);
}
