import { once } from "node:events";
import type { HttpBindings } from "@hono/node-server";
import { inBackground, type Running } from "@vigie/runtime";
import { createApp } from "./app.ts";
import type { WebDeps } from "./context.ts";
import { routePath, sectionOf, siteAddress } from "./sub-path.ts";

export interface Web extends Running {
  fetch(request: Request, bindings: HttpBindings): Response | Promise<Response>;
}

/** The caller owns the socket. In the background, changes are delivered to the publish webhook. */
export async function startWeb(deps: WebDeps): Promise<Web> {
  const app = createApp();
  const sections = new Set(["", ...app.routes.map((route) => sectionOf(route.path))]);
  const stopping = new AbortController();
  const pushing = inBackground(async (signal) => void (await once(signal, "abort")));
  return {
    done: pushing.done,
    stop() {
      stopping.abort();
      return pushing.stop();
    },
    async fetch(request, { incoming }) {
      const { config, problem } = await deps.config();
      const url = new URL(request.url);
      const { root, base } = siteAddress(config.web.url, url);
      return app.fetch(request, {
        ...deps,
        config,
        configProblem: problem,
        now: deps.clock(),
        path: routePath(url.pathname, base, sections),
        base,
        root,
        peer: incoming.socket.remoteAddress ?? "unknown",
        stopping: stopping.signal,
      });
    },
  };
}
