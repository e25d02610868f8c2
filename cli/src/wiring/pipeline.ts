import type { VigieEvent } from "@vigie/contracts";
import type { Db } from "@vigie/store";
import type { Setup } from "../setup/setup.ts";
import { openBus } from "./bus.ts";
import { startPipeline } from "./services.ts";
import { openStore } from "./store.ts";

export interface Pipeline {
  db: Db;
  publish(event: VigieEvent): Promise<void>;
  /** Aborted if a service in this process dies. */
  died: AbortSignal;
}

/** Gives a command services to work with: those already running on NATS or in `vigie serve`, or else its own. */
export async function withPipeline<Result>(
  setup: Setup,
  work: (pipeline: Pipeline) => Promise<Result>,
): Promise<Result> {
  const store = await openStore(setup);
  const dying = new AbortController();
  const pipeline = { db: store.db, died: dying.signal };
  try {
    if (store.role === "guest") return await work({ ...pipeline, publish: store.publish });
    const bus = await openBus(setup, store.db);
    try {
      const own =
        setup.deployment.kind === "services" ? undefined : await startPipeline({ setup, store, bus, resident: false });
      own?.done.catch((error: unknown) => dying.abort(error));
      return await work({ ...pipeline, publish: bus.publish }).finally(() => own?.stop());
    } finally {
      await bus.close();
    }
  } finally {
    await store.pool.end();
  }
}
