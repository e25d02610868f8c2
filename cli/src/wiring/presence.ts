import type { OpenStore } from "./store.ts";

const LOCK = "hashtextextended('single process', 0)";

/**
 * Single processes can share a Postgres, as a `vigie run` beside a `vigie serve` does. Each holds a shared lock while
 * it lives, and `whenAlone` is called only in one that finds no other. Returns a function that ends the presence.
 */
export async function announcePresence(store: OpenStore, whenAlone: () => Promise<void>): Promise<() => void> {
  if (store.role !== "client") {
    await whenAlone();
    return () => {};
  }
  const connection = await store.pool.connect();
  try {
    const alone = await connection.query(`select 1 where pg_try_advisory_lock(${LOCK})`, []);
    await connection.query(`select pg_advisory_lock_shared(${LOCK})`, []);
    if (alone.rows.length > 0) {
      await whenAlone();
      await connection.query(`select pg_advisory_unlock(${LOCK})`, []);
    }
    return connection.release;
  } catch (error) {
    connection.release();
    throw error;
  }
}
