import { brotliCompressSync, gzipSync } from "node:zlib";
import { serveLoopback, startSite } from "@vigie/scripted";
import { describe, expect, test, vi } from "vitest";
import { disposed } from "../../../test/support/fixtures.ts";
import { isAllowedAddress } from "../src/net/address-guard.ts";
import { agenda, png, readerOn, redirect } from "./support/reading.ts";

// No name is looked up for real.
vi.mock("node:dns/promises", () => ({
  async lookup(host) {
    const address = { "school.example": "127.0.0.1", "inside.example": "127.0.0.2" }[host];
    if (!address) throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${host}`), { code: "ENOTFOUND" });
    return [{ address, family: 4 }];
  },
}));

const privateSite = async () => disposed(await startSite({ "/": agenda(), "/p.png": await png("red") }, "127.0.0.2"));
const named = (site, host) => site.url.replace(/127[\d.]+/, host);

describe("the address guard", () => {
  test.each(
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 :: ::1 ::7f00:1 fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::".split(
      " ",
    ),
  )("refuses %s", (address) => expect(isAllowedAddress(address, [])).toBe(false));

  test("lets public and listed addresses through", () => {
    for (const address of ["11.0.0.1", "2a00::1", "64:ff9b::b00:1", "10.1.2.3", "::ffff:10.0.0.1", "::1"]) {
      expect(isAllowedAddress(address, ["10.0.0.0/8", "::1"]), address).toBe(true);
    }
    expect(isAllowedAddress("192.168.1.2", ["192.168.1.1", "fd00::/8"])).toBe(false);
  });

  test("holds for figures, names, redirects, refreshes, images and followed links", async () => {
    const inside = await privateSite();
    const { site, one, read } = await readerOn({
      "/moved": redirect(named(inside, "inside.example")),
      "/refresh": `<meta http-equiv="refresh" content="0; url=${inside.url}/">`,
      "/page": `${agenda()}<img src="${inside.url}/p.png"><a href="${inside.url}/">more</a>`,
    });
    for (const url of [
      inside.url,
      named(inside, "inside.example"),
      named(inside, "0x7f000002"),
      "/moved",
      "/refresh",
    ]) {
      expect((await one(url)).reason, url).toContain("fetch.allowPrivate");
    }
    const [followed, page] = await read(`${named(site, "school.example")}/page`, { follow: `${inside.url}/*` });
    expect(followed.reason).toContain("private address");
    expect(page.notes.join()).toContain("private address");
    expect(inside.hits).toEqual([]);
  });

  test("holds behind a proxy, which carries everything else", async () => {
    const inside = await privateSite();
    const asked = [];
    const proxy = disposed(
      await serveLoopback((request, response) => {
        asked.push(request.url);
        response.end(request.url.endsWith("robots.txt") ? "" : agenda());
      }),
    );
    const { one } = await readerOn({}, { env: { HTTP_PROXY: proxy.url } });
    expect((await one("http://only-the-proxy-knows.example/a")).snapshot.text).toContain("Bal swing");
    for (const url of [inside.url, named(inside, "inside.example"), "http://intranet/"]) {
      expect((await one(url)).reason, url).toContain("private address");
    }
    expect(asked).toEqual(["http://only-the-proxy-knows.example/robots.txt", "http://only-the-proxy-knows.example/a"]);
  });
});

describe("manners", () => {
  test("obeys robots.txt, after redirects too, unless the source says otherwise", async () => {
    const { site, one } = await readerOn({
      "/robots.txt": "User-agent: vigie\nDisallow: /private",
      "/private": agenda(),
      "/moved": redirect("/private"),
    });
    expect((await one("/private")).reason).toContain("robots.txt forbids");
    expect((await one("/moved")).reason).toContain("robots.txt forbids");
    expect(site.hits).not.toContain("/private");
    expect((await one("/private", { robots: false })).kind).toBe("page");
    site.pages.set("/robots.txt", { status: 500 });
    expect((await one("/private")).reason).toContain("robots.txt could not be read: HTTP 500");
  });

  test("names itself, and waits for Crawl-delay and Retry-After", async () => {
    const seen = [];
    const busy = (request, response) => {
      seen.push({ at: performance.now(), agent: request.headers["user-agent"] });
      if (seen.length === 1) response.writeHead(429, { "retry-after": "1" });
      response.end(`${agenda()}<a href="/busy?2">next</a>`);
    };
    const pages = { "/busy": busy, "/robots.txt": "User-agent: *\nCrawl-delay: 0.5" };
    const { read } = await readerOn(pages, { fetch: { retries: 1, contact: "owner@example.org" } });
    const start = performance.now();
    expect((await read("/busy", { follow: "/busy?*" })).map(({ kind }) => kind)).toEqual(["page", "page"]);
    expect(seen[1].at - seen[0].at).toBeGreaterThan(990);
    expect(seen[2].at - start).toBeGreaterThan(1990);
    expect(seen[0].agent).toMatch(/^Vigie\/\d.*owner@example.org/);
  });

  test("retries a dropped connection, but not a 404, a challenge or a long Retry-After", async () => {
    let calls = 0;
    const pages = {
      "/flaky": (request, response) => (calls++ === 0 ? request.destroy() : response.end(agenda())),
      "/challenge": { status: 503, body: "<script>_cf_chl_opt</script>" },
      "/later": { status: 503, headers: { "retry-after": "3600" } },
    };
    const { site, one } = await readerOn(pages, { fetch: { retries: 2 } });
    expect((await one("/flaky")).kind).toBe("page");
    expect((await one("/gone")).reason).toContain("HTTP 404");
    expect((await one("/challenge")).reason).toContain("bot challenge");
    expect((await one("/later")).reason).toContain("Retry-After: 3600");
    expect(site.hits.filter((path) => path !== "/robots.txt")).toEqual([
      "/flaky",
      "/flaky",
      "/gone",
      "/challenge",
      "/later",
    ]);
  });

  test("a slow host gets its share of requests, and holds up no other", async () => {
    const held = [];
    const { site, one } = await readerOn({ "/slow": (_, response) => held.push(response) }, { fetch: { perHost: 2 } });
    const other = disposed(await startSite({ "/": agenda() }));
    const queued = new Map();
    const slow = [1, 2, 3, 4].map((n) => one(`/slow?${n}`, { robots: false }, { onQueued: (is) => queued.set(n, is) }));
    await expect.poll(() => held.length).toBe(2);
    expect((await one(other.url)).kind).toBe("page");
    expect([held.length, [...queued.values()].filter(Boolean).length]).toEqual([2, 2]);
    site.pages.set("/slow", agenda());
    for (const response of held) response.end(agenda());
    expect((await Promise.all(slow)).map(({ kind }) => kind)).toEqual(["page", "page", "page", "page"]);
    expect([...queued.values()]).not.toContain(true);
  });

  test("follows a redirect that wants its cookie back, and a refresh", async () => {
    const gate = (request, response) =>
      request.headers.cookie === "ok=1"
        ? response.end(agenda())
        : response.writeHead(302, { location: "/gate", "set-cookie": "ok=1; Path=/" }).end();
    const { one } = await readerOn({
      "/gate": gate,
      "/old": `<meta http-equiv="refresh" content="0;URL='/gate'"><script></script>`,
    });
    expect((await one("/old")).snapshot.text).toContain("Bal swing");
  });
});

describe("limits and broken answers", () => {
  const big = Buffer.alloc(2_000_000, "a");
  const endless = (_, response) => {
    const write = () => response.write(big, (error) => error || write());
    write();
  };
  const cut = (_, response) =>
    response.writeHead(200, { "content-length": 5000 }).write(agenda(), () => response.destroy());

  test.each([
    ["size limit of 1 MB", endless],
    ["size limit of 1 MB", { body: gzipSync(big), headers: { "content-encoding": "gzip" } }],
    ["size limit of 1 MB", { body: brotliCompressSync(big), headers: { "content-encoding": "br" } }],
    ["damaged", { body: gzipSync(agenda()).subarray(0, 40), headers: { "content-encoding": "gzip" } }],
    ["no answer", cut],
    ["limit of 10 redirects", redirect("/page")],
    ["not a web address", redirect("file:///agenda")],
    ["home page", redirect("/")],
    ["blank", " "],
    ["cannot read application/zip", { body: "PK\x03\x04\0", type: "application/zip" }],
    ["HTTP 304", { status: 304 }],
  ])("is unreachable: %s, %#", async (reason, page) => {
    const { one } = await readerOn({ "/page": page, "/": agenda() }, { fetch: { maxMegabytes: 1 } });
    expect((await one("/page")).reason).toContain(reason);
  });

  test("an answer that never ends meets the time limit", async () => {
    const { one } = await readerOn({ "/": (_, response) => response.write("<p>") }, { fetch: { timeoutSeconds: 0.2 } });
    expect((await one("/")).reason).toContain("limit of 0.2 s");
  });

  test("a name that does not exist is said to be so", async () => {
    expect((await (await readerOn({})).one("https://nowhere.example/")).reason).toContain("does not exist");
  });

  test("being stopped throws, and is no outcome of the page", async () => {
    const stopping = new AbortController();
    const { one } = await readerOn({ "/": () => stopping.abort(new Error("stopping")) });
    await expect(one("/", {}, { signal: stopping.signal })).rejects.toThrow("stopping");
  });
});
