import { LRUCache } from "lru-cache";
import pgUtils from "pg/lib/utils.js";
import { serialize } from "pg-protocol";

/**
 * A plan suits the size that its tables had. PGlite has no autovacuum to tell it that they have grown since, so a plan
 * is kept only for a moment.
 */
const PLAN_MS = 3000;
const MAX_PREPARED = 200;
const CHANGES_TABLES = /^\s*(?:alter|create|drop)\b/i;

/**
 * Returns a function that runs one statement in one message to `send`, with values written as `pg` writes them.
 * PGlite's own `query` makes six exchanges, encodes text one character at a time, and parses and plans every time:
 * each took longer than running a typical statement does.
 */
export function statementRunner<Result>(send: (message: Buffer) => Promise<Result>) {
  const closings: Buffer[] = [];
  const close = (name: string) => void closings.push(serialize.close({ type: "S", name }));
  const prepared = new LRUCache<string, string>({ max: MAX_PREPARED, ttl: PLAN_MS, ttlResolution: 0, dispose: close });
  let count = 0;

  return async (text: string, parameters: readonly unknown[]): Promise<Result> => {
    // Postgres refuses a prepared `select *` once its table has other columns.
    if (CHANGES_TABLES.test(text)) prepared.clear();
    const known = prepared.get(text);
    const name = known ?? `s${count++}`;
    if (!known) prepared.set(text, name);
    try {
      const values = parameters.map((value) => pgUtils.prepareValue(value));
      const messages = [
        ...closings.splice(0),
        ...(known ? [] : [serialize.parse({ name, text })]),
        serialize.bind({ statement: name, values }),
        serialize.describe({ type: "P" }),
        serialize.execute(),
        serialize.sync(),
      ];
      return await send(Buffer.concat(messages));
    } catch (error) {
      // It may be the parsing that failed.
      prepared.delete(text);
      throw error;
    }
  };
}
