import type { Logger } from "@vigie/runtime";
import { databaseOn, type Pool } from "./pool.ts";

export type { Connection, Pool, Result } from "./pool.ts";
export { databaseOn };

// Each driver is loaded on demand: a process uses one, and both are slow to load.

export async function openPostgres(url: string, log: Logger): Promise<Pool> {
  return (await import("./postgres.ts")).postgresPool(url, log);
}

export async function openPglite(folder?: string, seed?: URL): Promise<Pool> {
  return (await import("./pglite.ts")).pglitePool(folder, seed);
}
