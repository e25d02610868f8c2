import { once } from "node:events";
import { UsageError } from "@vigie/contracts";
import { type Running, together } from "@vigie/runtime";
import type { Setup } from "../setup/setup.ts";
import { openBus } from "./bus.ts";
import { type Handler, health, listen } from "./http.ts";
import { measured } from "./metrics.ts";
import { serviceDeps, startPipeline, startWorker, type Worker } from "./services.ts";
import { openStore } from "./store.ts";
import { webToken } from "./token.ts";

export type Role = Worker | "web" | "all";

const WEB_PORT = 8080;

/**
 * Runs one service, or all, until `signal` is aborted, and then drains. If a service dies it throws at once, with
 * nothing closed: the caller ends the process, and whatever supervises it starts another.
 */
export async function host(
  setup: Setup,
  role: Role,
  signal: AbortSignal,
  onReady: (at: { url: string; tokenFile?: string }) => void,
): Promise<void> {
  const hasWeb = role === "web" || role === "all";
  let handler: Handler = () => Response.json({ ok: false, starting: true }, { status: 503 });
  // Listening comes first, so that a taken port is reported before any work begins, and /health shows the wait.
  const server = await listen(setup, hasWeb ? WEB_PORT : 0, (request, bindings) => handler(request, bindings));
  const monitor = role === "monitor" || role === "all" ? await import("@vigie/monitor") : undefined;
  const watched = <Result>(part: "database" | "bus", opening: Promise<Result>) =>
    monitor?.alertWhileOpening({ ...setup, config: setup.currentConfig }, part, opening) ?? opening;
  const store = await watched("database", openStore(setup, signal));
  if (store.role === "guest")
    throw new UsageError(`Another vigie is already at work on ${setup.dataDir}; stop it first.`);
  const { bus, metrics } = measured(setup, store.db, await watched("bus", openBus(setup, store.db, signal)));
  const wiring = { setup, store, bus, resident: true };

  const parts: Running[] = [];
  if (role !== "web") parts.push(await (role === "all" ? startPipeline(wiring) : startWorker(role, wiring)));
  const { token, file } = hasWeb ? await webToken(setup) : {};
  const ownHealth = () => health(store.db, bus);
  const webDeps = { ...serviceDeps(setup, "web", store.db), publish: bus.publish, health: ownHealth, metrics };
  const web = token ? await (await import("@vigie/web")).startWeb({ ...webDeps, token }) : undefined;
  if (web) parts.push(web);
  handler = (request, bindings) => {
    if (web) return web.fetch(request, bindings);
    const { pathname } = new URL(request.url);
    if (pathname === "/health") return ownHealth();
    return pathname === "/metrics" ? metrics() : new Response("Not found\n", { status: 404 });
  };
  onReady({ url: server.url, tokenFile: file });

  const running = together(...parts);
  if (!signal.aborted) await Promise.race([running.done, once(signal, "abort")]);
  await Promise.all([server.close(), running.stop()]);
  await bus.close();
  await store.pool.end();
}
