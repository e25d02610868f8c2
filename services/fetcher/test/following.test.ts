import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { configSchema } from "@vigie/contracts";
import { expect, test, vi } from "vitest";
import { disposed } from "../../../test/support/fixtures.ts";
import { googleCalendarFeeds } from "../src/addresses.ts";
import { linksToFollow } from "../src/follow.ts";
import { checkSources } from "../src/html/selectors.ts";
import { agenda, PAGE_URL, readerOn, redirect } from "./support/reading.ts";

// No name is looked up for real.
vi.mock("node:dns/promises", () => ({ lookup: () => Promise.reject(new Error("no resolver")) }));

const paths = (items) => items.map(({ url }) => url.replace(/^http:\/\/[^/]+/, "")).sort();
const links = (...hrefs) => hrefs.map((href) => `<a href="${href}">more</a>`).join(" ");

test.each([
  ["/events/*", "/events/bal?utm_source=x#top", "https://swing.example/events/bal"],
  ["/soirées/*", "/soir%c3%a9es/bal", "https://swing.example/soir%c3%a9es/bal"],
  ["*.pdf", "Flyer.PDF?v=2", "https://swing.example/agenda/Flyer.PDF?v=2"],
  ["*?page=*", "?page=2", "https://swing.example/agenda/?page=2"],
  ["https://tickets.example/*", "//tickets.example/1", "https://tickets.example/1"],
  ["*.pdf", "https://other.example/a.pdf", undefined],
  ["/events/*", "/old/events/bal", undefined],
  ["/events/*", "/events/bal/?ical=1", undefined],
  ["*", "mailto:club@swing.example", undefined],
])("the pattern %s on the link %s", (pattern, href, expected) => {
  expect(linksToFollow([href], PAGE_URL, [pattern], new URL(PAGE_URL))[0]).toBe(expected);
});

test("follows detail pages and further pages of a list, each once and with its own outcome", async () => {
  const { read } = await readerOn({
    "/list": agenda() + links("/e/1", "/e/1#map", "/e/alias", "/e/gone", "/list?page=2", "/about"),
    "/list?page=2": agenda() + links("/list", "/e/1", "/e/2"),
    "/e/1": agenda("One"),
    "/e/2": agenda("Two"),
    "/e/alias": redirect("/e/1"),
  });
  const items = await read("/list", { follow: ["/e/*", "/list*"] });
  expect(paths(items)).toEqual(["/e/1", "/e/2", "/e/gone", "/list", "/list?page=2"]);
  expect(paths(items.filter(({ kind }) => kind === "unreachable"))).toEqual(["/e/gone"]);
});

test("stops an endless list at the cap, and says so", async () => {
  const endless = (request, response) => response.end(agenda() + links(`${request.url}1`));
  const items = await (await readerOn({ "/l": endless })).read("/l?p=", { follow: "/l?*", maxPages: 3 });
  expect(items).toHaveLength(4);
  expect(items.at(-1).notes).toEqual([expect.stringContaining("1 more page not read, being over the cap of 3")]);
});

test("a sitemap gives the latest pages that match, and is no page itself", async () => {
  const entry = (path, day) => `<url><loc>${path}</loc><lastmod>2027-02-${day}</lastmod></url>`;
  const urls = `<urlset>${entry("/e/old", 10)}${entry("/about", 25)}${entry("/e/new", 20)}</urlset>`;
  const { read } = await readerOn({
    "/sitemap.xml": '<?xml version="1.0"?><sitemapindex><sitemap><loc>/events.xml.gz</loc></sitemap></sitemapindex>',
    "/events.xml.gz": { body: gzipSync(urls), type: "application/gzip" },
    "/e/new": agenda(),
  });
  expect(await read("/sitemap.xml", { follow: "/e/*", maxPages: 1 })).toMatchObject([
    { kind: "page", url: expect.stringMatching(/new$/), notes: [expect.stringContaining("cap of 1")] },
  ]);
  expect(await read("/sitemap.xml", { follow: "/none/*" })).toMatchObject([{ kind: "unreachable" }]);
});

test("a feed gives a block an entry, with the fields of event plug-ins", async () => {
  const rss = `<rss><channel><lastBuildDate>now</lastBuildDate><item><title>Bal &amp; co</title><link>/e/1</link>
    <ev:startdate>2027-03-13T20:30</ev:startdate><description><![CDATA[<p>Au <b>lac</b></p><p>15 CHF</p>]]></description></item>
    <item><title>Stage</title><pubDate>Mon, 01 Feb 2027</pubDate></item></channel></rss>`;
  const atom = `<feed><entry><title>Gala</title><link rel="self" href="/x"/><link href="/e/2"/>
    <content type="xhtml"><div><p>3 avril</p></div></content></entry></feed>`;
  const { one, read } = await readerOn({ "/rss": rss, "/atom": atom, "/cut": rss.slice(0, 300), "/e/1": agenda() });
  expect((await one("/rss")).snapshot.text.split("\n\n")).toEqual([
    "## [Bal & co](/e/1)\nstartdate: 2027-03-13T20:30\nAu lac\n15 CHF",
    "## Stage\n(date of the feed entry, often not that of the event: Mon, 01 Feb 2027)",
  ]);
  expect((await one("/atom")).snapshot.text).toBe("## [Gala](/e/2)\n3 avril");
  expect(paths(await read("/rss", { follow: "/e/*" }))).toEqual(["/e/1", "/rss"]);
  expect((await one("/cut")).reason).toContain("breaks off");
});

test("frames are read when they are all that a page has, and otherwise mentioned", async () => {
  const { read } = await readerOn({
    "/old": '<frameset><frame src="/main"></frameset>',
    "/new": `${agenda()}<iframe src="/calendar"></iframe><iframe src="/maps/embed"></iframe>`,
    "/main": agenda(),
  });
  expect(paths(await read("/old"))).toEqual(["/main", "/old"]);
  expect(await read("/new")).toMatchObject([{ notes: [expect.stringContaining('/calendar*" to follow')] }]);
});

test("a Google Calendar frame stands for the public feeds of its calendars", () => {
  const feeds = (query, host = "calendar.google.com") =>
    googleCalendarFeeds(new URL(`https://${host}/calendar/u/0/embed?${query}`));
  const feed = "https://calendar.google.com/calendar/ical/club%40swing.example/public/basic.ics";
  expect(feeds("src=club%40swing.example&src=fr.ch%23holiday%40group.v.calendar.google.com")).toEqual([feed]);
  expect(feeds(`src=${btoa("club@swing.example")}`, "www.google.com")).toEqual([feed]);
  expect(feeds("src=club%40swing.example", "swing.example")).toEqual([]);
});

test("an embedded calendar is a page of its source, and HTTPS_PROXY carries it and webcal addresses", async () => {
  const tunnels = [];
  const proxy = disposed(createServer().listen(0, "127.0.0.1"));
  proxy.on("connect", (request, socket) =>
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n", () => tunnels.push(request.url)),
  );
  await once(proxy, "listening");
  const page = `${agenda()}<iframe src="https://calendar.google.com/calendar/embed?src=club%40swing.example"></iframe>`;
  const { read } = await readerOn({ "/": page }, { env: { HTTPS_PROXY: `127.0.0.1:${proxy.address().port}` } });
  expect(await read("/")).toMatchObject([
    { kind: "unreachable", url: expect.stringMatching(/basic\.ics$/) },
    { kind: "page" },
  ]);
  await read("webcal://swing.example/agenda");
  await expect.poll(() => tunnels).toEqual(["calendar.google.com:443", "swing.example:443"]);
});

test("mistakes in a source's settings name their fix", async () => {
  const parse = (source, fetch = {}) => configSchema.safeParse({ sources: [{ url: PAGE_URL, ...source }], fetch });
  const message = (...args) => parse(...args).error.issues[0].message;
  expect(message({ follow: "events/*" })).toContain("start the pattern with /");
  expect(message({ idColumn: "id" })).toContain("only to a source with a file");
  expect(message({ url: "https://me:pw@swing.example/" })).toContain("remove the name and password");
  expect(message({}, { allowPrivate: ["localhost"] })).toContain("127.0.0.0/8");
  const { data } = parse({ select: "#agenda", ignore: ["a[href"] });
  expect(configSchema.parse(JSON.parse(JSON.stringify(data)))).toEqual(data);
  expect(await checkSources(data)).toMatchObject([{ path: ["sources", 0, "ignore"] }]);
});

test("a source's encoding is that of the pages it leads to, unless they declare theirs or are calendars", async () => {
  const latin = (html) => ({ type: "text/html", body: Buffer.from(html, "latin1") });
  const event = "BEGIN:VEVENT\r\nDTSTART:20270320T190000Z\r\nSUMMARY:Thé dansant\r\nEND:VEVENT\r\n";
  const { read } = await readerOn({
    "/a": latin(`${agenda("Thé dansant")}<a href="/b">b</a> <a href="/c">c</a> <a href="/d">d</a>`),
    "/b": latin(agenda("Thé dansant")),
    "/c": agenda("Thé dansant"),
    "/d": { type: "text/calendar", body: `BEGIN:VCALENDAR\r\n${event}END:VCALENDAR\r\n` },
  });
  const items = await read("/a", { encoding: "windows-1252", follow: "/*" });
  expect(items.map(({ snapshot }) => JSON.stringify(snapshot).includes("Thé dansant"))).toEqual([
    true,
    true,
    true,
    true,
  ]);
});
