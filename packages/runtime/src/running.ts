import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describeError } from "./errors.ts";
import type { Logger } from "./logger.ts";

/** Something that works in the background. */
export interface Running {
  /** Takes no new work, and resolves once the work in hand is finished. */
  stop(): Promise<void>;
  /** Resolves after `stop`, and rejects if the work dies, so that the process can exit instead of idling. */
  done: Promise<void>;
}

/** Runs `loop` until its signal is aborted. */
export function inBackground(loop: (signal: AbortSignal) => Promise<void>): Running {
  const stopping = new AbortController();
  // Every piece of work in hand may be listening, which is no leak.
  setMaxListeners(0, stopping.signal);
  const done = loop(stopping.signal);
  const settled = Promise.allSettled([done]);
  return {
    done,
    async stop() {
      stopping.abort();
      await settled;
    },
  };
}

/** Stops its parts in the order given. */
export function together(...parts: Running[]): Running {
  const done = Promise.all(parts.map((part) => part.done)).then(() => {});
  const settled = Promise.allSettled([done]);
  return {
    done,
    async stop() {
      for (const part of parts) await part.stop();
      await settled;
    },
  };
}

/** Waits, or returns early once `signal` is aborted. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  try {
    await sleep(ms, undefined, { signal });
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
}

/** Calls `tick` now and then at intervals, never twice at once. A tick that throws is logged and tried again. */
export function repeat(options: { what: string; everyMs: number; log: Logger }, tick: () => Promise<unknown>): Running {
  return inBackground(async (signal) => {
    let lastError: string | undefined;
    while (!signal.aborted) {
      try {
        await tick();
        lastError = undefined;
      } catch (error) {
        const message = describeError(error);
        if (message !== lastError) options.log.error({ error: message }, `${options.what} failed; trying again`);
        lastError = message;
      }
      await pause(options.everyMs, signal);
    }
  });
}
