import { describeError, pause } from "@vigie/runtime";
import type { BrowserContext, Route } from "playwright-core";
import { isSameSite, withoutFragment } from "../addresses.ts";
import type { Reply } from "../net/transport.ts";
import type { JobWeb } from "../net/web.ts";

export interface Visit {
  reply: Reply;
  html: string;
  web: JobWeb;
  obeyRobots: boolean;
  /** A page that never stops asking is read as it stands after this long. */
  patienceMs: number;
  signal: AbortSignal;
}

const WANTED = new Set(["document", "script", "stylesheet", "xhr", "fetch"]);
const MAX_REQUESTS = 300;
const QUIET_MS = 700;
const HOP_HEADER =
  /^(?::|(?:host|connection|keep-alive|content-length|content-encoding|transfer-encoding|upgrade|expect)$)/;

const SCROLL_DOWN = "window.scrollTo(0, document.documentElement.scrollHeight)";
/** With the content of web components, which `outerHTML` leaves out. */
const SERIALIZE = `(() => {
  const rootsUnder = (node) => [...node.querySelectorAll("*")].flatMap((e) => e.shadowRoot ? [e.shadowRoot, ...rootsUnder(e.shadowRoot)] : []);
  return document.documentElement.getHTML?.({ shadowRoots: rootsUnder(document) }) ?? document.documentElement.innerHTML;
})()`;

function endToEnd(headers: Reply["headers"]): Record<string, string> {
  const kept = Object.entries(headers).filter(([name]) => !HOP_HEADER.test(name));
  return Object.fromEntries(
    kept.map(([name, value = ""]) => [name, [value].flat().join(name === "set-cookie" ? "\n" : ", ")]),
  );
}

/** Shows a fetched page to the browser, answers its requests, and returns what it has become once they cease. */
export async function visit(context: BrowserContext, { reply, html, web, obeyRobots, patienceMs, signal }: Visit) {
  const page = await context.newPage();
  const failures: { what: string; isOwn: boolean }[] = [];
  const traffic = { count: 0, open: 0, lastAt: 0, isServed: false };

  async function answer(route: Route): Promise<void> {
    const request = route.request();
    const url = new URL(request.url());
    const isNavigation = request.isNavigationRequest();
    if (!WANTED.has(request.resourceType()) || (isNavigation && request.frame() !== page.mainFrame()))
      return route.abort();
    if (isNavigation && !traffic.isServed) {
      traffic.isServed = true;
      return route.fulfill({
        headers: { ...endToEnd(reply.headers), "content-type": "text/html; charset=utf-8" },
        body: html,
      });
    }
    const fail = (why: string) =>
      failures.push({ what: `${withoutFragment(url).split("?")[0]} (${why})`, isOwn: isSameSite(url, reply.url) });
    let fetched: Reply;
    try {
      if (++traffic.count > MAX_REQUESTS) throw new Error(`over the limit of ${MAX_REQUESTS} requests`);
      const [method, body] = [request.method(), request.postDataBuffer() ?? undefined];
      fetched = await web.fetch({
        url,
        method,
        body,
        headers: endToEnd(request.headers()),
        obeyRobots: obeyRobots && isNavigation,
        signal,
      });
    } catch (error) {
      fail(describeError(error));
      return route.abort();
    }
    if (fetched.status >= 400 && request.resourceType() !== "stylesheet") fail(`HTTP ${fetched.status}`);
    // The redirects were followed under the guard; the browser is left none to follow.
    const { location, ...headers } = endToEnd(fetched.headers);
    return route.fulfill({ status: fetched.status, headers, body: fetched.body });
  }

  await context.route("**/*", async (route) => {
    traffic.open++;
    // Answering fails only when the page has gone, or has given the request up.
    await Promise.allSettled([answer(route)]);
    traffic.open--;
    traffic.lastAt = performance.now();
  });

  const deadline = performance.now() + patienceMs;
  const isQuiet = () => traffic.open === 0 && performance.now() - traffic.lastAt > QUIET_MS;
  async function settle(): Promise<void> {
    traffic.lastAt = performance.now();
    while (!isQuiet() && performance.now() < deadline && !signal.aborted) await pause(50);
  }

  await page.goto(reply.url.href, { waitUntil: "domcontentloaded", timeout: 0 });
  await settle();
  await page.evaluate(SCROLL_DOWN);
  await settle();
  if (traffic.open > 0) failures.push({ what: "a request that was still unanswered", isOwn: true });
  return { html: String(await page.evaluate(SERIALIZE)), url: new URL(page.url()), failures };
}
