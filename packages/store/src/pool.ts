import { Kysely, PostgresDialect, type PostgresPool } from "kysely";
import type { Db, Tables } from "./database.ts";

export interface Result {
  rows: unknown[];
  /** Rows that the statement changed. */
  rowCount: number;
}

export interface Connection {
  query(text: string, parameters: readonly unknown[]): Promise<Result>;
  release(): void;
}

/** What Postgres, PGlite and PGlite's socket have in common. */
export interface Pool {
  connect(): Promise<Connection>;
  end(): Promise<void>;
}

export function databaseOn(pool: Pool): Db {
  const adapted = {
    end: () => pool.end(),
    async connect() {
      const connection = await pool.connect();
      return {
        release: () => connection.release(),
        // Kysely reports a row count only for statements that it is told are writes.
        query: async (text: string, parameters: readonly unknown[]) => ({
          ...(await connection.query(text, parameters)),
          command: "UPDATE",
        }),
      };
    },
  };
  // The cast leaves out cursors, which nothing here uses.
  return new Kysely<Tables>({ dialect: new PostgresDialect({ pool: adapted as unknown as PostgresPool }) });
}
