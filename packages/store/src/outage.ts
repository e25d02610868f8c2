import { type Logger, persist } from "@vigie/runtime";

/** The store could not be reached, so the statement may be tried again unchanged. */
export class StoreOutage extends Error {
  override readonly name = "StoreOutage";
}

/** Deadlock and serialization failure: the transaction lost a race and will pass when repeated. */
const LOST_RACE = new Set(["40P01", "40001"]);

/** True when a later try may pass; false when a live database refused the statement. */
export function isStoreOutage(error: unknown): boolean {
  return error instanceof StoreOutage || (error instanceof Error && "code" in error && LOST_RACE.has(`${error.code}`));
}

/** Repeats `work` until the store is back. A commit may have passed unacknowledged, so `work` must be idempotent. */
export function throughOutage<Result>(work: () => Promise<Result>, log: Logger, signal?: AbortSignal): Promise<Result> {
  return persist(work, { what: "the database", log, isOutage: isStoreOutage, signal });
}
