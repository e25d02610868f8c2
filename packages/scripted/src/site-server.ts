import type { IncomingMessage, ServerResponse } from "node:http";
import { type LoopbackServer, serveLoopback } from "./loopback.ts";

/** HTML, a whole reply, or a handler. */
export type SitePage =
  | string
  | { body?: string | Uint8Array; type?: string; status?: number; headers?: Record<string, string> }
  | ((request: IncomingMessage, response: ServerResponse) => unknown);

export interface Site extends LoopbackServer {
  /** By path, with or without the query. Change it at any time. */
  pages: Map<string, SitePage>;
  /** The paths asked for, in order. */
  hits: string[];
}

export async function startSite(initial: Record<string, SitePage> = {}, host?: string): Promise<Site> {
  const pages = new Map(Object.entries(initial));
  const hits: string[] = [];
  const server = await serveLoopback((request, response) => {
    const path = request.url ?? "/";
    hits.push(path);
    const page = pages.get(path) ?? pages.get(path.replace(/\?.*/, "")) ?? { status: 404, body: "Not found" };
    if (typeof page === "function") return page(request, response);
    const {
      body,
      type = "text/html; charset=utf-8",
      status = 200,
      headers,
    } = typeof page === "string" ? { body: page } : page;
    response.writeHead(status, { "content-type": type, ...headers }).end(body);
  }, host);
  return { ...server, pages, hits };
}
