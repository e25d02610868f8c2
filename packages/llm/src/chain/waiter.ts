import { pause } from "@vigie/runtime";
import type { Question, Timings } from "../types.ts";

const NOTICE_EVERY_MS = 60_000;

export interface Waiter {
  /** Sleeps; throws once the question's signal is aborted. */
  wait(ms: number, reason: string): Promise<void>;
  /** For a wait that is not a sleep. Call what it returns when the wait is over. */
  begin(reason: string): () => void;
}

/** Tells `onWait` of a request's waits, seldom but often enough to keep its run's window open. */
export function createWaiter(
  { onWait, signal }: Pick<Question<unknown>, "onWait" | "signal">,
  timings: Timings,
): Waiter {
  let noticeAt = performance.now() + timings.noticeAfterMs;
  function begin(reason: string): () => void {
    let timer: NodeJS.Timeout | undefined;
    const check = () => {
      if (performance.now() >= noticeAt) {
        noticeAt = performance.now() + NOTICE_EVERY_MS;
        onWait?.(reason);
      }
      timer = setTimeout(check, noticeAt - performance.now());
    };
    check();
    return () => clearTimeout(timer);
  }
  return {
    begin,
    async wait(ms, reason) {
      if (ms > 0) await pause(ms, signal).finally(begin(reason));
      signal?.throwIfAborted();
    },
  };
}
