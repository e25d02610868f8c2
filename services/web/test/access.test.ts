import { expect, test } from "vitest";
import { disposed } from "../../../test/support/fixtures.ts";
import { clientOf } from "../src/access/attempts.ts";
import { localPath } from "../src/access/guard.ts";
import { createApp } from "../src/app.ts";
import { startWeb } from "../src/index.ts";
import { routePath } from "../src/sub-path.ts";
import { TOKEN } from "./samples.ts";
import { testWeb } from "./support.ts";

const login = (site, token, { path = "/login", headers, peer, next = "/" } = {}) =>
  site.visit(path, {
    method: "POST",
    body: new URLSearchParams({ token, next }),
    headers: { origin: "http://localhost", ...headers },
    peer,
  });
const cookieOf = (response) => response.headers.get("set-cookie").split(";")[0];

test("with no token, only the login, the public pages and health answer", async () => {
  const site = await testWeb();
  const open = new Set();
  for (const { method, path } of createApp().routes.filter((route) => /GET|POST/.test(route.method))) {
    const response = await site.visit(path.replace(/:\w+/, "x"), { method, headers: { origin: "http://localhost" } });
    const sentAway = response.status === 401 || response.headers.get("location")?.startsWith("/login");
    if (!sentAway && !path.startsWith("/assets/")) open.add(path);
  }
  expect([...open].sort().join(" ")).toBe(
    "/agenda /agenda.ics /agenda.json /agenda.rss /health /health/crawl /login /posters/:hash",
  );
  expect(site.published).toEqual([]);
  expect(await site.text("/metrics")).toBe("up 1\n");
});

test("a session ends on signing out, after 30 days, and when the token changes", async () => {
  const site = await testWeb();
  const statusWith = async (cookie) => (await site.visit("/", { headers: { cookie } })).status;
  const response = await login(site, ` ${TOKEN}\n`);
  expect(response.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax/);
  const [first, second] = [cookieOf(response), cookieOf(await login(site, TOKEN))];
  await site.visit("/logout", { method: "POST", headers: { cookie: first, origin: "http://localhost" } });
  expect([await statusWith(first), await statusWith(second)]).toEqual([303, 200]);

  const rotated = disposed(await startWeb({ ...site.deps, token: "another-token" }));
  const request = new Request("http://localhost/", { headers: { cookie: second } });
  expect((await rotated.fetch(request, { incoming: { socket: {} } })).status).toBe(303);
  site.clock.advance({ days: 30 });
  expect(await statusWith(second)).toBe(303);
});

test("guesses are limited whatever X-Forwarded-For says, and the signed-in owner stays in", async () => {
  const site = await testWeb();
  const cookie = cookieOf(await login(site, TOKEN));
  const forged = (number) => ({ "x-forwarded-for": `198.51.100.${number}` });
  const guesses = [
    (number) => login(site, "guess", { headers: forged(number) }),
    (number) => site.visit("/api/runs", { headers: { ...forged(number), authorization: "Bearer guess" } }),
  ];
  for (const guess of guesses) {
    const statuses = (await Promise.all(Array.from({ length: 15 }, (_, at) => guess(at)))).map(({ status }) => status);
    expect(statuses.sort()).toEqual([...Array(10).fill(401), ...Array(5).fill(429)]);
  }
  const refused = await site.owner("/api/runs");
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "900"]);
  expect((await login(site, TOKEN)).status).toBe(429);
  expect((await site.visit("/", { headers: { cookie } })).status).toBe(200);
  expect((await login(site, TOKEN, { peer: "192.0.2.9" })).status).toBe(303);
  site.clock.advance({ minutes: 15 });
  expect((await login(site, TOKEN)).status).toBe(303);
});

test("a client is what the trusted proxies saw, and one IPv6 network is one client", () => {
  expect(clientOf("10.0.0.1", "198.51.100.1, 203.0.113.5", 0)).toBe("10.0.0.1");
  expect(clientOf("10.0.0.1", "198.51.100.1, 203.0.113.5", 1)).toBe("203.0.113.5");
  expect(clientOf("::ffff:10.0.0.1", undefined, 1)).toBe("10.0.0.1");
  expect(clientOf("10.0.0.1", "nonsense", 1)).toBe("10.0.0.1");
  expect(clientOf("2001:db8::1", undefined, 0)).toBe(clientOf("2001:db8::ffff:2", undefined, 0));
});

test("another site cannot submit a form for the signed-in owner", async () => {
  const site = await testWeb();
  const cookie = cookieOf(await login(site, TOKEN));
  const run = async (path, headers) =>
    (await site.visit(path, { method: "POST", headers: { cookie, ...headers } })).status;
  const foreign = { origin: "https://other.example", "sec-fetch-site": "cross-site" };
  expect(await run("/runs", foreign)).toBe(403);
  expect(await run("/api/runs", { ...foreign, "content-type": "text/plain" })).toBe(403);
  expect(await run("/runs", { ...foreign, "content-type": "application/json" })).toBe(403);
  expect(await run("/runs", {})).toBe(403);
  expect(site.published).toEqual([]);
  expect(await run("/runs", { "sec-fetch-site": "same-origin" })).toBe(303);
});

test("the login returns to a page of this site only", () => {
  for (const path of ["//other.example", "/\\other.example", "https://other.example", "/\t/other.example", "/a\r\nb"]) {
    expect(localPath(path, "/")).toBe("/");
  }
  expect(localPath("/review?search=a%20b", "/")).toBe("/review?search=a%20b");
});

test("pages allow no inline code, and only the agenda may be framed", async () => {
  const site = await testWeb();
  const policy = async (path) => (await site.owner(path)).headers.get("content-security-policy");
  expect(await policy("/review")).toMatch(
    /^default-src 'none'; script-src 'self'; style-src 'self';.*frame-ancestors 'none'/,
  );
  expect(await policy("/nowhere")).toContain("frame-ancestors 'none'");
  expect(await policy("/agenda")).not.toContain("frame-ancestors");
  expect((await site.owner("/review")).headers.get("cache-control")).toBe("no-store");
  expect((await site.submit("/decisions", { filler: "x".repeat(300_000) })).status).toBe(413);
});

test.each(["", "/tools/vigie"])("works under a sub-path when the proxy sends the prefix '%s'", async (prefix) => {
  const site = await testWeb({ web: { url: "https://club.example/tools/vigie/" } });
  await site.read({ events: [{ title: "Bal", start: "2027-03-13T20:30" }] });
  expect((await site.visit(`${prefix}/runs`)).headers.get("location")).toBe("/tools/vigie/login?next=%2Fruns");
  expect((await site.visit(`${prefix}/health`)).status).toBe(503);
  const headers = { origin: "https://club.example" };
  const response = await login(site, TOKEN, { path: `${prefix}/login`, headers, next: "/runs" });
  expect(response.headers.get("location")).toBe("/tools/vigie/runs");
  expect(response.headers.get("set-cookie")).toMatch(/Path=\/tools\/vigie; HttpOnly; Secure/);
  for (const path of ["/", "/review", "/sources", "/agenda"]) {
    const links = [...(await site.text(prefix + path)).matchAll(/(?:href|src|action)="(\/[^"]*)"/g)];
    expect(links.length).toBeGreaterThan(3);
    expect(links.filter(([, link]) => !link.startsWith("/tools/vigie/"))).toEqual([]);
  }
});

test("a sub-path may have the name of a page", () => {
  const paths = ["/agenda", "/agenda/", "/agenda/agenda", "/agenda/review", "/review"];
  const routes = paths.map((path) => routePath(path, "/agenda", new Set(["", "agenda", "review"])));
  expect(routes).toEqual(["/agenda", "/", "/agenda", "/review", "/review"]);
});
