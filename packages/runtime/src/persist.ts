import { ExponentialBackoff, handleWhen, retry } from "cockatiel";
import { describeError } from "./errors.ts";
import type { Logger } from "./logger.ts";

export interface PersistOptions {
  /** Names what is being waited for, in the log. */
  what: string;
  log: Logger;
  isOutage: (error: unknown) => boolean;
  /** Once aborted, the last error is thrown in place of another try. */
  signal?: AbortSignal;
}

/** Repeats `work` for as long as it fails by an outage. Any other error is thrown at once. */
export function persist<Result>(work: () => Promise<Result>, options: PersistOptions): Promise<Result> {
  const { what, log, isOutage, signal } = options;
  const policy = retry(
    handleWhen((error) => !signal?.aborted && isOutage(error)),
    { backoff: new ExponentialBackoff({ initialDelay: 100, maxDelay: 2000 }) },
  );
  policy.onRetry((failure) => {
    // One line at first, then about one a minute.
    if (failure.attempt % 30 !== 1 || !("error" in failure)) return;
    log.warn({ error: describeError(failure.error) }, `waiting for ${what}`);
  });
  return policy.execute(work);
}

/** Throws once `work` has taken too long. A server that is gone may leave a call hanging instead of failing it. */
export async function within<Result>(ms: number, work: Promise<Result>): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer within ${ms / 1000} s`)), ms);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** The wait before a stored message is sent again: doubling, up to ten minutes. */
export function backoffMs(failures: number): number {
  return Math.min(1000 * 2 ** failures, 600_000);
}
