import { UsageError } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { type Db, databaseOn, migrate, openPostgres, type Pool, throughOutage } from "@vigie/store";
import type { Setup } from "../setup/setup.ts";
import type { EmbeddedStore } from "./embedded-store.ts";

export type OpenStore = (EmbeddedStore | { role: "client"; pool: Pool }) & { db: Db };

/** How long a command waits for a server at start. A service waits without limit. */
export const COMMAND_PATIENCE_MS = 5000;

/** By SQLSTATE. */
const ADVICE: Record<string, string | undefined> = {
  "3D000": "Create it with `createdb`, or correct its name; Vigie creates only its own tables.",
  "28000": "Check the user's name, and that the server lets it in from this machine.",
  "28P01": "Check the password; a character such as @, / or # must be percent-encoded.",
  "42501": "The user must own the database, or be granted CREATE on its schema.",
};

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
    const advice = ADVICE[(error as { code?: string }).code ?? ""];
    throw advice ? new UsageError(`Postgres refuses DATABASE_URL: ${describeError(error)}. ${advice}`) : error;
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
