import type { Db } from "@vigie/store";
import type { Setup } from "../setup/setup.ts";
import { serviceDeps } from "./services.ts";
import { webToken } from "./token.ts";

/** Delivers the publish webhook for an owner who runs no server. With NATS, the web service does it. */
export async function pushPublishedChanges(setup: Setup, db: Db): Promise<void> {
  if (!setup.config.publish.webhook || setup.deployment.kind === "services") return;
  const { pushChanges } = await import("@vigie/web");
  await pushChanges({ ...serviceDeps(setup, "web", db), token: (await webToken(setup)).token });
}
