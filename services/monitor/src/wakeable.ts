import { type Logger, pause, type Running, repeat } from "@vigie/runtime";

export interface Wakeable extends Running {
  /** Starts the next tick without waiting for the interval. */
  wake(): void;
}

/** Like `repeat`, for work that is mostly announced: the interval only catches what another process left behind. */
export function wakeable(options: { what: string; everyMs: number; log: Logger }, tick: () => Promise<void>): Wakeable {
  let woken = new AbortController();
  let stopped = false;
  const wake = () => woken.abort();
  // The first tick does not wait.
  wake();
  const running = repeat({ ...options, everyMs: 0 }, async () => {
    await pause(options.everyMs, woken.signal);
    woken = new AbortController();
    if (!stopped) await tick();
  });
  return {
    wake,
    done: running.done,
    stop() {
      stopped = true;
      wake();
      return running.stop();
    },
  };
}
