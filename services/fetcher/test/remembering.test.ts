import { sha256 } from "@vigie/contracts";
import { getContents } from "@vigie/store";
import { expect, test } from "vitest";
import { testStore } from "../../../test/support/fixtures.ts";
import { agenda, picture, png, readerOn } from "./support/reading.ts";

/** Answers conditional requests, and keeps the statuses that it sent. */
function versioned(body, type = "text/html") {
  const resource = { body, statuses: [] };
  resource.serve = (request, response) => {
    const etag = `"${sha256(resource.body)}"`;
    const status = request.headers["if-none-match"] === etag ? 304 : 200;
    resource.statuses.push(status);
    response.writeHead(status, { etag, "content-type": type }).end(status === 200 ? resource.body : undefined);
  };
  return resource;
}

async function withPoster() {
  const db = await testStore();
  const [page, poster] = [
    versioned(`${agenda()}<p class="ad">Pub</p><img src="/p.png">`),
    versioned(await picture("red"), "image/png"),
  ];
  return { db, page, poster, ...(await readerOn({ "/a": page.serve, "/p.png": poster.serve }, { db })) };
}

test("a 304 gives the stored snapshot, and a poster replaced behind it is a change", async () => {
  const { db, page, poster, one, clock } = await withPoster();
  const first = await one("/a");
  clock.advance({ days: 20 });
  const second = await one("/a");
  expect(JSON.stringify(second.snapshot)).toBe(JSON.stringify(first.snapshot));
  const rows = [
    ...(await db.selectFrom("contents").select("used_at").execute()),
    ...(await db.selectFrom("http_cache").select("used_at").execute()),
  ];
  expect(rows).toEqual(Array(4).fill({ used_at: clock() }));

  poster.body = await picture("blue");
  const { snapshot } = await one("/a");
  expect(snapshot.images).toHaveLength(1);
  expect(snapshot.images).not.toEqual(first.snapshot.images);
  expect((await getContents(db, [snapshot.images[0].hash])).size).toBe(1);
  expect([page.statuses, poster.statuses]).toEqual([
    [200, 304, 304],
    [200, 304, 200],
  ]);
});

test("asks unconditionally when the content is gone or the settings differ, and a dry run remembers nothing", async () => {
  const { db, page, one } = await withPoster();
  await one("/a", {}, { dryRun: true });
  const first = await one("/a");
  await db.deleteFrom("contents").execute();
  expect(await one("/a")).toEqual(first);
  expect((await one("/a", { ignore: ".ad" })).snapshot.text).not.toContain("Pub");
  expect(page.statuses).toEqual([200, 200, 200, 200]);
});

test("a poster that fails, or moves to a cache-busting address, leaves the snapshot as it was", async () => {
  const { site, page, one } = await withPoster();
  const { snapshot } = await one("/a");
  page.body = page.body.replace("p.png", "p.png?v=2");
  // With no image to store, nothing was scaled again.
  expect(await one("/a")).toMatchObject({ snapshot, images: [], notes: [] });
  page.body = page.body.replace("v=2", "v=3");
  for (const failure of [
    { status: 500 },
    { status: 404 },
    "<p>Oops</p>",
    { body: (await picture("blue")).subarray(0, 200) },
  ]) {
    site.pages.set("/p.png", failure);
    expect(await one("/a")).toMatchObject({ snapshot, notes: [expect.stringContaining("last copy is used")] });
  }
});

test("a page that holds only a poster is unreachable when the poster never loaded", async () => {
  const { one } = await readerOn({ "/": '<h1>Agenda</h1><img src="/p.png">' });
  expect((await one("/")).reason).toContain("HTTP 404");
});

test("a shell whose only image is a tracker is still a wall", async () => {
  const { one } = await readerOn({
    "/": '<div id="root"></div><img src="/t"><script src="/a.js"></script>',
    "/t": await png("red", 1, 1),
  });
  expect((await one("/")).reason).toContain("render: true");
});

test("posters are scaled and capped; icons and copies take no place", async () => {
  const pages = {
    "/0.png": await png("red", 64, 64),
    "/1.png": await png("red", 2000, 3000),
    "/2.png": await png("red", 2000, 3000),
  };
  const { one } = await readerOn({
    ...pages,
    "/3.png": await png("blue"),
    "/": [0, 1, 2, 3, 4].map((n) => `<img src="/${n}.png">`).join(""),
  });
  const { snapshot, notes } = await one("/", { maxImages: 2 });
  expect(snapshot.images).toMatchObject([
    { width: 894, height: 1342 },
    { width: 600, height: 800 },
  ]);
  expect(notes).toEqual([expect.stringContaining("1 more image not read, being over the cap of 2")]);
});

test("an image is a source by itself, up to the pixel limit", async () => {
  const huge = Buffer.from(
    "GIF89a\x20\x4e\x20\x4e\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x20\x4e\x20\x4e\0\x02\x02D\x01\0;",
    "latin1",
  );
  const { one } = await readerOn({ "/p": await png("red"), "/huge": { body: huge } }, { db: await testStore() });
  const { snapshot } = await one("/p");
  expect(snapshot).toMatchObject({ text: "", images: [{ width: 600 }] });
  expect(await one("/p")).toMatchObject({ snapshot, images: [] });
  expect((await one("/huge")).reason).toContain("limit of 50 million");
});

test("a calendar is recalled unchanged, and a page in its place is unreachable", async () => {
  const lines = [
    "BEGIN:VCALENDAR",
    "BEGIN:VEVENT",
    "UID:1",
    "DTSTART:20270313T193000Z",
    "SUMMARY:Bal",
    "END:VEVENT",
    "END:VCALENDAR",
  ];
  const { site, one } = await readerOn(
    { "/export": lines.join("\r\n"), "/new.ics": agenda() },
    { db: await testStore() },
  );
  const { snapshot } = await one("/export");
  expect(snapshot).toMatchObject({ text: "", events: [{ title: "Bal" }] });
  expect(JSON.stringify((await one("/export")).snapshot)).toBe(JSON.stringify(snapshot));
  expect((await one(`${site.url.replace("http", "webcal")}/export`)).snapshot).toEqual(snapshot);
  site.pages.set("/export", agenda());
  for (const path of ["/export", "/export", "/new.ics"])
    expect((await one(path)).reason).toContain("where a calendar was expected");
});

test("an image that several sources of a site show is asked for once in a run, and again in the next", async () => {
  const page = `${agenda()}<img src="/p.png"><img src="/missing.png">`;
  const { site, one } = await readerOn(
    { "/a": page, "/b": page, "/p.png": await png("red") },
    { db: await testStore() },
  );
  const items = await Promise.all([one("/a", {}, { runId: "first" }), one("/b", {}, { runId: "first" })]);
  items.push(await one("/b", { key: "later" }, { runId: "first" }));
  for (const { snapshot, notes } of items)
    expect([snapshot.images.length, notes]).toEqual([1, [expect.stringContaining("missing.png")]]);
  expect(site.hits.filter((path) => path.endsWith(".png")).sort()).toEqual(["/missing.png", "/p.png"]);
  site.pages.set("/p.png", await png("blue"));
  expect((await one("/a", {}, { runId: "second" })).snapshot.images).not.toEqual(items[0].snapshot.images);
});

test("a page in an encoding that it does not declare gets a note, and is read with the source's setting", async () => {
  const page = { type: "text/html", body: Buffer.from(agenda("Soirée"), "latin1") };
  const { one } = await readerOn({ "/a": page }, { db: await testStore() });
  expect((await one("/a")).notes).toEqual([expect.stringContaining("encoding: windows-1252")]);
  expect(await one("/a", { encoding: "windows-1252" })).toMatchObject({
    notes: [],
    snapshot: { text: expect.stringContaining("Soirée") },
  });
  await expect(one("/a", { encoding: "ansi" })).rejects.toThrow("no encoding has this name");
});
