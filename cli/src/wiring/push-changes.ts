import type { Db } from "@vigie/store";
import type { Setup } from "../setup/setup.ts";
import { serviceDeps } from "./services.ts";
import { withStore } from "./store.ts";
import { webToken } from "./token.ts";

/** Delivers the publish webhook for an owner who runs no server. With NATS, the web service does it. */
export async function pushPublishedChanges(setup: Setup, db: Db): Promise<void> {
  if (!setup.config.publish.webhook || setup.deployment.kind === "services") return;
  const { pushChanges } = await import("@vigie/web");
  await pushChanges({ ...serviceDeps(setup, "web", db), token: (await webToken(setup)).token });
}

/** `withStore`, for a command that may change what is published. */
export function withPublishing<Result>(setup: Setup, work: (db: Db) => Promise<Result>): Promise<Result> {
  return withStore(setup, async (db) => {
    const result = await work(db);
    await pushPublishedChanges(setup, db);
    return result;
  });
}
