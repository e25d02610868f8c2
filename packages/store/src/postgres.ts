import { describeError, type Logger } from "@vigie/runtime";
import pg from "pg";
import { StoreOutage } from "./outage.ts";
import type { Pool } from "./pool.ts";

/** SQLSTATE: connection faults, too many connections, a server that is stopping or starting, an idle timeout. */
const OUTAGE_STATE = /^(08|53300|57P0|25P03)/;

/** Anything but a server's considered refusal is the connection failing. */
function classified(error: unknown): unknown {
  if (error instanceof pg.DatabaseError && !OUTAGE_STATE.test(error.code ?? "")) return error;
  return new StoreOutage("the database cannot be reached", { cause: error });
}

export function postgresPool(url: string, log: Logger): Pool {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    max: 8,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    application_name: "vigie",
    // A machine that vanishes in a transaction would keep its locks, and so stop every save, for hours.
    onConnect: (client) => client.query("set idle_in_transaction_session_timeout = '60s'"),
  });
  // Without listeners a dropped connection ends the process. The next query on it fails, and is retried.
  const dropped = (error: Error) => log.debug({ error: describeError(error) }, "database connection dropped");
  pool.on("error", dropped).on("connect", (client) => client.on("error", dropped));

  return {
    end: () => pool.end(),
    async connect() {
      const client = await pool.connect().catch((error) => Promise.reject(classified(error)));
      let broken = false;
      return {
        release: () => client.release(broken),
        async query(text, parameters) {
          try {
            const { rows, rowCount } = await client.query(text, [...parameters]);
            return { rows, rowCount: rowCount ?? 0 };
          } catch (error) {
            const thrown = classified(error);
            broken ||= thrown instanceof StoreOutage;
            throw thrown;
          }
        },
      };
    },
  };
}
