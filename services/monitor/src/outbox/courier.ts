import type { ServiceDeps } from "@vigie/bus";
import { together } from "@vigie/runtime";
import { type Wakeable, wakeable } from "../wakeable.ts";
import { deliverDue } from "./deliver.ts";
import { retryAtOnce } from "./enqueue.ts";

export interface Courier extends Wakeable {
  /** Until this is called only events leave, so that a dry run sends no mail, not even an old one. */
  open(): void;
  /** Frees the rows that a killed process was sending. */
  takeOver(): Promise<void>;
}

/** Empties the outbox. Each channel has its own loop, so that a slow one delays no other. */
export function startCourier(deps: ServiceDeps): Courier {
  const { db, log } = deps;
  const stopping = new AbortController();
  let isOpen = false;
  let hasRetried = false;
  let hasNewEvents = false;

  const publish = async () => {
    hasNewEvents = false;
    await deliverDue(deps, "bus", stopping.signal);
  };
  const loops = [
    wakeable({ what: "publishing", everyMs: 2000, log }, publish),
    ...(["email", "webhook", "heartbeat"] as const).map((channel) =>
      wakeable({ what: `delivery by ${channel}`, everyMs: 1000, log }, async () => {
        if (!isOpen) return;
        if (!hasRetried) await retryAtOnce(db);
        hasRetried = true;
        await deliverDue(deps, channel, stopping.signal);
      }),
    ),
  ];
  const running = together(...loops);
  const wake = () => {
    hasNewEvents = true;
    for (const loop of loops) loop.wake();
  };

  return {
    wake,
    done: running.done,
    open() {
      isOpen = true;
    },
    async takeOver() {
      await db.updateTable("outbox").set({ leased_until: null }).where("leased_until", "is not", null).execute();
    },
    async stop() {
      stopping.abort();
      await running.stop();
      // A command stops as soon as its run is closed, and `run.closed` should not have to wait for the next one.
      if (hasNewEvents) await publish();
    },
  };
}
