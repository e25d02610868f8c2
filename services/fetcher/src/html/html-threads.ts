import { availableParallelism } from "node:os";
import type { Piscina } from "piscina";
import type { HtmlResult, HtmlTask } from "./html-thread.ts";

export interface HtmlThreads {
  /** The body is handed over, and may be empty afterwards. */
  convert(task: HtmlTask): Promise<HtmlResult>;
  close(): Promise<void>;
}

/**
 * Converting pages is a third of a run's work. On threads of its own it goes on while pages are saved, and a page
 * that takes seconds or all the memory allowed holds up no heartbeat. They start with the first page that changed.
 */
export function htmlThreads(): HtmlThreads {
  let pool: Promise<Piscina<HtmlTask, HtmlResult>> | undefined;
  const start = async () =>
    new (await import("piscina")).Piscina<HtmlTask, HtmlResult>({
      filename: new URL("./html-thread.js", import.meta.url).href,
      minThreads: 0,
      maxThreads: Math.max(1, Math.min(2, availableParallelism() - 1)),
      // Enough in hand to keep a thread busy while this one is.
      concurrentTasksPerWorker: 32,
      idleTimeout: 30_000,
      recordTiming: false,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 48, maxOldGenerationSizeMb: 1024 },
    });
  return {
    async convert(task) {
      pool ??= start();
      // A part of a larger buffer shares it with others, and is copied.
      const { buffer, byteLength } = task.body;
      const transferList = buffer.byteLength === byteLength ? [buffer as ArrayBuffer] : [];
      return (await pool).run(task, { transferList });
    },
    close: async () => (await pool)?.destroy(),
  };
}
