import { PGlite } from "@electric-sql/pglite";
import type { Pool } from "./pool.ts";
import { singleSession } from "./single-session.ts";

/** Opens PGlite on a folder, which the caller must have locked, or in memory. */
export async function pglitePool(folder?: string): Promise<Pool> {
  const pglite = await PGlite.create(folder);
  return singleSession({
    async query(text, parameters) {
      const { rows, affectedRows } = await pglite.query(text, [...parameters]);
      return { rows, rowCount: affectedRows ?? 0 };
    },
    end: () => pglite.close(),
  });
}
