import { type Running, together } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import type { Setup } from "../setup/setup.ts";
import { keepHouse } from "./housekeeping.ts";
import { hostGuests } from "./local-socket.ts";
import { announcePresence } from "./presence.ts";
import type { Wiring } from "./wiring.ts";

export function serviceDeps({ clock, log, env, baseDir, currentConfig }: Setup, service: string, db: Db) {
  return { db, clock, env, baseDir, config: currentConfig, log: log.child({ service }) };
}

// Each is loaded only by the process that runs it.
const starters = {
  fetcher: async () => (await import("@vigie/fetcher")).startFetcher,
  extractor: async () => (await import("@vigie/extractor")).startExtractor,
  monitor: async () => (await import("@vigie/monitor")).startMonitor,
};
export type Worker = keyof typeof starters;

function depsOf(name: Worker, { setup, store, bus, resident }: Wiring) {
  return { ...serviceDeps(setup, name, store.db), bus, resident };
}

export async function startWorker(name: Worker, wiring: Wiring): Promise<Running> {
  const worker = await (await starters[name]())(depsOf(name, wiring));
  return name === "monitor" ? together(keepHouse(wiring), worker) : worker;
}

/** Fetcher, extractor and monitor in this process. The monitor stops last, to hear what the others finish. */
export async function startPipeline(wiring: Wiring): Promise<Running> {
  const { setup, store, bus } = wiring;
  const monitor = await (await starters.monitor())(depsOf("monitor", wiring));
  // On JetStream, what a dead process had in hand is delivered again. On the in-process bus it died with it.
  const leave =
    setup.deployment.kind === "services"
      ? undefined
      : await announcePresence(store, setup.log, async () => {
          const { clearLeases, deferredCounts, forgetClosedRuns } = await import("@vigie/extractor");
          await clearLeases(store.db);
          // A server stays for the answers of a Batch API job. A one-off run takes them over.
          await monitor.closeAbandonedRuns(wiring.resident ? await deferredCounts(store.db) : undefined);
          if (!wiring.resident) await forgetClosedRuns(store.db);
        });
  const extractor = await startWorker("extractor", wiring);
  const fetcher = await startWorker("fetcher", wiring);
  const watchers = together(keepHouse(wiring), monitor);
  const host = { pool: store.pool, publish: bus.publish };
  const guests = store.role === "holder" ? await hostGuests(setup.dataDir, host, setup.log) : undefined;
  return {
    done: together(fetcher, extractor, watchers).done,
    async stop() {
      // A one-off command sees its guests' runs through. A server is stopping because it was told to.
      await guests?.close({ waitForGuests: !wiring.resident });
      // At once: a fetcher held back by a full queue would keep the extractor paying for pages until it had room.
      await Promise.all([fetcher.stop(), extractor.stop()]);
      await watchers.stop();
      await leave?.();
    },
  };
}
