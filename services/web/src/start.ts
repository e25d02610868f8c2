import type { HttpBindings } from "@hono/node-server";
import { type Running, repeat } from "@vigie/runtime";
import { createApp } from "./app.ts";
import type { WebDeps } from "./context.ts";
import { pushChanges } from "./push/push-changes.ts";
import { routePath, sectionOf, siteRoot } from "./sub-path.ts";

const PUSH_EVERY_MS = 1000;

export interface Web extends Running {
  fetch(request: Request, bindings: HttpBindings): Response | Promise<Response>;
}

/** The caller owns the socket. In the background, changes are delivered to the publish webhook. */
export async function startWeb(deps: WebDeps): Promise<Web> {
  const app = createApp();
  const sections = new Set(["", ...app.routes.map((route) => sectionOf(route.path))]);
  const stopping = new AbortController();
  const pushing = repeat({ what: "delivering changes", everyMs: PUSH_EVERY_MS, log: deps.log }, () =>
    pushChanges(deps, stopping.signal),
  );
  return {
    done: pushing.done,
    stop() {
      stopping.abort();
      return pushing.stop();
    },
    async fetch(request, { incoming }) {
      const { config, problem } = await deps.config();
      const url = new URL(request.url);
      const { root, base } = siteRoot(config.web.url ?? url.origin);
      const path = routePath(url.pathname, base, sections);
      return app.fetch(request, {
        ...deps,
        config,
        configProblem: problem,
        now: deps.clock(),
        path,
        here: path + url.search,
        base,
        root,
        peer: incoming.socket.remoteAddress ?? "unknown",
        stopping: stopping.signal,
      });
    },
  };
}
