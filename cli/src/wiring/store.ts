import { type Db, databaseOn, migrate, openPostgres, type Pool, throughOutage } from "@vigie/store";
import type { Setup } from "../setup/setup.ts";
import type { EmbeddedStore } from "./embedded-store.ts";

export type OpenStore = (EmbeddedStore | { role: "client"; pool: Pool }) & { db: Db };

/** How long a command waits for a server at start. A service waits without limit. */
export const COMMAND_PATIENCE_MS = 5000;

/** Opens the store, up to date. `signal` ends the wait for a Postgres that is down. Close it with `pool.end()`. */
export async function openStore(setup: Setup, signal = AbortSignal.timeout(COMMAND_PATIENCE_MS)): Promise<OpenStore> {
  if (setup.deployment.kind === "embedded") {
    const store = await (await import("./embedded-store.ts")).openEmbeddedStore(setup);
    return { ...store, db: databaseOn(store.pool) };
  }
  const pool = await openPostgres(setup.deployment.databaseUrl, setup.log);
  const db = databaseOn(pool);
  try {
    await throughOutage(() => migrate(db), setup.log, signal);
  } catch (error) {
    await pool.end();
    throw error;
  }
  return { role: "client", pool, db };
}

export async function withStore<Result>(setup: Setup, work: (db: Db) => Promise<Result>): Promise<Result> {
  const store = await openStore(setup);
  try {
    return await work(store.db);
  } finally {
    await store.pool.end();
  }
}
