import pLimit from "p-limit";
import type { Connection, Pool } from "./pool.ts";

export interface Session {
  query: Connection["query"];
  acquire?(): Promise<unknown>;
  release?(): Promise<unknown>;
  end(): Promise<void>;
}

/** A pool of one. A transaction keeps everyone else out until it ends; without that, their statements would join it. */
export function singleSession(session: Session): Pool {
  const exclusively = pLimit(1);
  return {
    connect: () =>
      new Promise((connected, failed) => {
        exclusively(async () => {
          await session.acquire?.();
          await new Promise<void>((release) => connected({ query: session.query, release }));
          await session.release?.();
        }).catch(failed);
      }),
    end: () => exclusively(session.end),
  };
}
