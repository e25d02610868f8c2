import { UsageError } from "@vigie/contracts";
import { sql } from "kysely";
import { z } from "zod";
import type { Db } from "./database.ts";
import { applySteps, formatVersion, migrations, tablesOf } from "./migrate.ts";
import { json, lockForTransaction } from "./rows.ts";

// A backup is lines of JSON: a header, slices of rows with every value as text, and an end that counts the rows.
// It depends on Vigie's format version alone, not on the kind or version of the database.

const headerSchema = z.object({ vigie: z.literal("backup"), format: z.int().positive(), time: z.string() });
const lineSchema = z.union([
  z.object({ table: z.string(), columns: z.array(z.string()), rows: z.array(z.array(z.string().nullable())) }),
  z.object({ end: z.literal(true), rows: z.int() }),
]);

/** JSON may hold these two separators bare, and Node 24 ends a line at them. */
const onOneLine = (text: string) => text.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");

/** The other end of a pipe may stall for longer than a transaction is otherwise left idle. */
const allowStalls = (trx: Db) => sql`set local idle_in_transaction_session_timeout = 0`.execute(trx);

async function columnsOf(db: Db, table: string) {
  const { rows } = await sql<{ name: string; type: string; counts: boolean }>`
    select attname as name, format_type(atttypid, atttypmod) as type, attidentity <> '' as counts
    from pg_attribute where attrelid = ${table}::text::regclass and attnum > 0 and not attisdropped and attgenerated = ''
    order by attnum`.execute(db);
  return rows;
}

/** Writes the whole store as it stands at one instant, and returns the number of rows. */
export function writeBackup(
  db: Db,
  now: Date,
  write: (line: string) => Promise<void>,
  steps = migrations,
): Promise<number> {
  return db
    .transaction()
    .setIsolationLevel("repeatable read")
    .execute(async (trx) => {
      await allowStalls(trx);
      await sql`set local datestyle = 'ISO'`.execute(trx);
      const format = await formatVersion(trx);
      await write(JSON.stringify({ vigie: "backup", format, time: now }));
      let total = 0;
      for (const table of tablesOf(steps.slice(0, format))) {
        const columns = (await columnsOf(trx, table)).map(({ name }) => name);
        const values = sql.join(columns.map((column) => sql`${sql.id(column)}::text`));
        await sql`declare slice no scroll cursor for select json_build_array(${values})::text as row from ${sql.id(table)}`.execute(
          trx,
        );
        for (;;) {
          // Contents are images and whole pages.
          const { rows } = await sql<{
            row: string;
          }>`fetch ${sql.lit(table === "contents" ? 20 : 500)} from slice`.execute(trx);
          if (rows.length === 0) break;
          total += rows.length;
          const slice = rows.map(({ row }) => onOneLine(row)).join();
          await write(`{"table":"${table}","columns":${JSON.stringify(columns)},"rows":[${slice}]}`);
        }
        await sql`close slice`.execute(trx);
      }
      await write(JSON.stringify({ end: true, rows: total }));
      return total;
    });
}

function parsed<Schema extends z.ZodType>(line: string, schema: Schema): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    throw new UsageError("This is not a Vigie backup, or it is damaged. Nothing was changed.");
  }
}

async function insertSlice(trx: Db, table: string, names: string[], rows: unknown[]): Promise<void> {
  const types = new Map((await columnsOf(trx, table)).map(({ name, type }) => [name, type]));
  const values = names.map((name, index) => sql`(item ->> ${sql.lit(index)})::${sql.raw(types.get(name) ?? "text")}`);
  await sql`insert into ${sql.id(table)} (${sql.join(names.map((name) => sql.id(name)))}) overriding system value
    select ${sql.join(values)} from jsonb_array_elements(${json(rows)}) as item`.execute(trx);
}

/** Replaces all that the store holds, in one transaction, and brings an older format up to date. */
export function readBackup(
  db: Db,
  lines: AsyncIterable<string>,
  steps = migrations,
): Promise<{ time: string; rows: number }> {
  return db.transaction().execute(async (trx) => {
    await allowStalls(trx);
    await lockForTransaction(trx, "migrate");
    let header: z.infer<typeof headerSchema> | undefined;
    let [rows, promised] = [0, -1];
    for await (const line of lines) {
      if (!header) {
        header = parsed(line, headerSchema);
        if (header.format > steps.length) throw new UsageError("This backup was made by a newer Vigie; upgrade first.");
        await sql`drop table if exists ${sql.join(tablesOf(steps).map((table) => sql.id(table)))} cascade`.execute(trx);
        await applySteps(trx, steps, 0, header.format);
        continue;
      }
      const slice = parsed(line, lineSchema);
      if ("end" in slice) promised = slice.rows;
      else if (!tablesOf(steps).includes(slice.table))
        throw new UsageError(`This backup has an unknown table, ${slice.table}.`);
      else {
        await insertSlice(trx, slice.table, slice.columns, slice.rows);
        rows += slice.rows.length;
      }
    }
    if (!header || rows !== promised) throw new UsageError("This backup is cut short. Nothing was changed.");

    for (const table of tablesOf(steps.slice(0, header.format))) {
      for (const { name } of (await columnsOf(trx, table)).filter(({ counts }) => counts)) {
        await sql`select setval(pg_get_serial_sequence(${table}, ${name}), max(${sql.id(name)})) from ${sql.id(table)}`.execute(
          trx,
        );
      }
    }
    await applySteps(trx, steps, header.format, steps.length);
    return { time: header.time, rows };
  });
}
