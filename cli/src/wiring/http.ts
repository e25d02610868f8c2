import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer, type HttpBindings } from "@hono/node-server";
import type { Bus } from "@vigie/bus";
import { UsageError } from "@vigie/contracts";
import { within } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { numberFrom } from "../setup/environment.ts";
import type { Setup } from "../setup/setup.ts";

export type Handler = (request: Request, bindings: HttpBindings) => Response | Promise<Response>;

const HEALTH_TIMEOUT_MS = 3000;

/** Says only what is up: anyone may ask, and an error's text can name hosts and users. */
export async function health(db: Db, bus: Bus): Promise<Response> {
  const stateOf = (check: Promise<unknown>) =>
    within(HEALTH_TIMEOUT_MS, check).then(
      () => "up",
      () => "down",
    );
  const [database, messages] = await Promise.all([
    stateOf(db.selectNoFrom((eb) => eb.lit(1).as("one")).execute()),
    stateOf(bus.ping()),
  ]);
  const ok = database === "up" && messages === "up";
  return Response.json(
    { ok, database, bus: messages },
    { status: ok ? 200 : 503, headers: { "cache-control": "no-store" } },
  );
}

/** Listens on loopback unless HOST says otherwise. */
export async function listen({ env }: Setup, defaultPort: number, handler: Handler) {
  const [port, host] = [numberFrom(env, "PORT", { min: 0, max: 65_535 }) ?? defaultPort, env.HOST ?? "127.0.0.1"];
  const server = createAdaptorServer({
    fetch: (request, bindings) => handler(request, bindings as HttpBindings),
    // The SDKs in this process need the real Request and Response.
    overrideGlobalObjects: false,
  }) as Server;
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(
      error.code === "EADDRINUSE"
        ? `Port ${port} is taken, perhaps by another Vigie; stop that program, or set another PORT in .env.`
        : `Cannot listen on ${host}, port ${port} (${error.code}); set another PORT or HOST in .env.`,
    );
  });
  const shownHost = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host.includes(":") ? `[${host}]` : host;
  return {
    url: `http://${shownHost}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      // A request that waits for a run would otherwise hold up the stop for as long as the run.
      const cutOff = setTimeout(() => server.closeAllConnections(), 500);
      await closed;
      clearTimeout(cutOff);
    },
  };
}
