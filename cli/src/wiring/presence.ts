import { type Logger, repeat } from "@vigie/runtime";
import type { Connection, Pool } from "@vigie/store";
import type { OpenStore } from "./store.ts";

const LOCK = "hashtextextended('single process', 0)";
const CHECK_EVERY_MS = 500;

/** Returns the connection that now holds the shared lock. */
async function enter(pool: Pool, whenAlone?: () => Promise<void>): Promise<Connection> {
  const connection = await pool.connect();
  try {
    const alone = whenAlone && (await connection.query(`select 1 where pg_try_advisory_lock(${LOCK})`, []));
    await connection.query(`select pg_advisory_lock_shared(${LOCK})`, []);
    if (alone?.rows.length) {
      await whenAlone?.();
      await connection.query(`select pg_advisory_unlock(${LOCK})`, []);
    }
    return connection;
  } catch (error) {
    connection.release();
    throw error;
  }
}

/**
 * Single processes can share a Postgres, as a `vigie run` beside a `vigie serve` does. Each holds a shared lock while
 * it lives, and `whenAlone` is called only in one that finds no other. Returns a function that ends the presence.
 */
export async function announcePresence(
  store: OpenStore,
  log: Logger,
  whenAlone: () => Promise<void>,
): Promise<() => Promise<void>> {
  if (store.role !== "client") {
    await whenAlone();
    return async () => {};
  }
  let held: Connection | undefined = await enter(store.pool, whenAlone);
  // The lock ends with its connection. Without it, the next command would take this process for dead.
  const keeping = repeat({ what: "announcing this process", everyMs: CHECK_EVERY_MS, log }, async () => {
    await held?.query("select 1", []).catch(() => {
      held?.release();
      held = undefined;
    });
    held ??= await enter(store.pool);
  });
  return () => keeping.stop().then(() => held?.release());
}
