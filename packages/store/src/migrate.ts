import { UsageError } from "@vigie/contracts";
import { sql } from "kysely";
import type { Db } from "./database.ts";
import { lockForTransaction } from "./rows.ts";
import { batchesSchema } from "./schema/batches.ts";
import { coreSchema } from "./schema/core.ts";
import { extractorSchema } from "./schema/extractor.ts";
import { fetcherSchema } from "./schema/fetcher.ts";
import { llmSchema } from "./schema/llm.ts";
import { monitorSchema } from "./schema/monitor.ts";
import { recordsSchema } from "./schema/records.ts";
import { webSchema } from "./schema/web.ts";

/** The statements that lead to each format version, from 1. A released step never changes: add another. */
export const migrations: readonly (readonly string[])[] = [
  [
    ...coreSchema,
    ...fetcherSchema,
    ...extractorSchema,
    ...llmSchema,
    ...batchesSchema,
    ...recordsSchema,
    ...monitorSchema,
    ...webSchema,
  ],
];

/** 0 for an empty database. */
export async function formatVersion(db: Db): Promise<number> {
  const table = await sql`select 1 from pg_tables
    where tablename = 'vigie_format' and schemaname = current_schema()`.execute(db);
  if (table.rows.length === 0) return 0;
  const { rows } = await sql<{ version: number }>`select version from vigie_format`.execute(db);
  return rows[0]?.version ?? 0;
}

/** The tables that these steps create. The database may hold others, which are not Vigie's to touch. */
export function tablesOf(steps: typeof migrations): string[] {
  return steps.flat().flatMap((statement) => /^create table (\w+)/.exec(statement)?.[1] ?? []);
}

export async function applySteps(trx: Db, steps: typeof migrations, from: number, to: number): Promise<void> {
  for (const statement of steps.slice(from, to).flat()) await sql.raw(statement).execute(trx);
  await sql`create table if not exists vigie_format (version integer not null)`.execute(trx);
  await sql`delete from vigie_format`.execute(trx);
  await sql`insert into vigie_format values (${to})`.execute(trx);
}

/** Brings the database up to date in one transaction. Replicas that start together take turns. */
export async function migrate(db: Db, steps = migrations): Promise<void> {
  if ((await knownVersion(db, steps)) === steps.length) return;
  await db.transaction().execute(async (trx) => {
    await lockForTransaction(trx, "migrate");
    await applySteps(trx, steps, await knownVersion(trx, steps), steps.length);
  });
}

async function knownVersion(db: Db, steps: typeof migrations): Promise<number> {
  const version = await formatVersion(db);
  if (version <= steps.length) return version;
  throw new UsageError(
    `This database was written by a newer Vigie (format ${version}; this one knows up to ${steps.length}). ` +
      "It was left untouched: upgrade Vigie, or restore a backup made by this version.",
  );
}
