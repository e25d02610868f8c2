import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { type Bus, inProcessBus, openJetStream } from "@vigie/bus";
import type { Db } from "@vigie/store";
import { numberFrom } from "../setup/environment.ts";
import type { Setup } from "../setup/setup.ts";
import { COMMAND_PATIENCE_MS } from "./store.ts";

/** `signal` ends the wait for a NATS that is down. */
export async function openBus(setup: Setup, db: Db, signal = AbortSignal.timeout(COMMAND_PATIENCE_MS)): Promise<Bus> {
  const { deployment, env, clock, log } = setup;
  if (deployment.kind !== "services") return inProcessBus({ db, clock, log });
  const ackWaitSeconds = numberFrom(env, "NATS_ACK_WAIT_SECONDS", { min: 1, max: 3600 });
  const options = {
    url: deployment.natsUrl,
    credentials: env.NATS_CREDS ? await readFile(resolve(setup.baseDir, env.NATS_CREDS)) : undefined,
    replicas: numberFrom(env, "NATS_REPLICAS", { min: 1, max: 5 }),
    ackWaitMs: ackWaitSeconds && ackWaitSeconds * 1000,
    signal,
  };
  return openJetStream(options, { db, clock, log }).catch((error: unknown) => {
    throw signal.aborted ? new Error("NATS cannot be reached; check NATS_URL", { cause: error }) : error;
  });
}
