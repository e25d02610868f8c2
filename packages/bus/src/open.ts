import type { Bus } from "./bus.ts";
import type { BusDeps } from "./deliver.ts";
import type { JetStreamOptions } from "./jetstream.ts";

export type { BusDeps, JetStreamOptions };

/** Loaded on demand, so that the embedded default does not pay for the NATS client at start. */
export async function openJetStream(options: JetStreamOptions, deps: BusDeps): Promise<Bus> {
  return (await import("./jetstream.ts")).jetStreamBus(options, deps);
}
