import { gunzipSync } from "node:zlib";
import { occurrences } from "@vigie/records";
import { contentOf, jsonContent, putContents } from "@vigie/store";
import fc from "fast-check";
import { parseFeed } from "feedsmith";
import nodeIcal from "node-ical";
import { expect, test } from "vitest";
import { writeCalendar } from "../src/public/icalendar.ts";
import { SCHOOL } from "./samples.ts";
import { testWeb } from "./support.ts";

const YEAR = { from: new Date("2027-02-01"), to: new Date("2028-02-01") };
const BAL = { title: "Grand bal", start: "2027-03-13T20:30", venue: "Salle des fêtes" };
const COURS = { title: "Cours de blues", start: "2027-03-16T19:00" };

function calendarOf(data, horizon) {
  const record = { id: "r1", task: "events", data, horizon, links: [], imageHashes: [], publicRevision: 1 };
  const settings = { title: "Agenda", locale: "en", timezone: "UTC", root: "", window: YEAR };
  return writeCalendar([{ ...record, updatedAt: YEAR.from }], settings);
}

/** What node-ical, which shares no code with the writer, makes of a calendar. */
function readBack(calendar) {
  const events = Object.values(nodeIcal.sync.parseICS(calendar)).filter(({ type }) => type === "VEVENT");
  return events
    .flatMap((event) => nodeIcal.expandRecurringEvent(event, YEAR))
    .map(({ start, isFullDay, event }) => {
      const when = isFullDay ? start.toLocaleDateString("sv") : start.toISOString();
      return `${when} ${event.summary} ${event.status}`;
    })
    .sort();
}

function expected(data, horizon) {
  return occurrences(data, YEAR, { horizon })
    .map(
      (each) =>
        `${each.allDay ? each.start : each.startsAt.toISOString()} ${each.title} ${each.state ? "CANCELLED" : "CONFIRMED"}`,
    )
    .sort();
}

test("a second library reads a series back to the same occurrences, across clock changes", () => {
  const wednesday = fc
    .integer({ min: 1, max: 12 })
    .map((week) => new Date(Date.UTC(2027, 2, 3 + 7 * week)).toISOString().slice(0, 10));
  const series = fc.record({
    timezone: fc.constantFrom("Europe/Zurich", "America/New_York", "Australia/Sydney", "UTC"),
    time: fc.constantFrom("", "T00:30", "T20:30"),
    rule: fc.constantFrom(
      "FREQ=WEEKLY;BYDAY=WE",
      "FREQ=WEEKLY;INTERVAL=2",
      "FREQ=WEEKLY;BYDAY=WE,SA",
      "FREQ=MONTHLY;BYDAY=1WE",
    ),
    end: fc.constantFrom(";COUNT=9", ";UNTIL=20271110", ";UNTIL=20270602T203000", ""),
    days: fc.uniqueArray(wednesday, { minLength: 3, maxLength: 3 }),
    extra: fc.boolean(),
  });
  const property = fc.property(series, ({ timezone, time, rule, end, days: [excepted, cancelled, moved], extra }) => {
    const overrides = [
      { replaces: cancelled + time, start: cancelled + time, state: "cancelled" },
      { replaces: moved, start: `2027-06-18${time && "T18:00"}`, title: "Cours déplacé" },
    ];
    const recurrence = { rule: rule + end, exceptions: [excepted], overrides, dates: extra ? ["2027-04-02"] : [] };
    const data = { title: "Cours", start: `2027-03-03${time}`, timezone, recurrence };
    const horizon = end === "" ? "2027-04-28" : undefined;
    expect(calendarOf(data, horizon)).toContain("UID:r1\r\n");
    expect(readBack(calendarOf(data, horizon))).toEqual(expected(data, horizon));
  });
  fc.assert(property, { seed: 6, numRuns: 40 });
});

test("writes zones, ends and text as RFC 5545 has them", () => {
  const title = `Bal; "folk", é\\è\r\nEND:VEVENT\u0007 ${"🎷".repeat(40)}`;
  const calendar = calendarOf({ title, start: "2027-03-27T21:00", end: "2027-03-28T04:00", timezone: "europe/zurich" });
  expect(calendar).toMatch(/BEGIN:VTIMEZONE\r\nTZID:Europe\/Zurich\r\n/);
  expect(calendar).toContain("DTSTART;TZID=Europe/Zurich:20270327T210000\r\nDTEND;TZID=Europe/Zurich:20270328T040000");
  expect(calendar.split("\r\n").filter((line) => Buffer.byteLength(line) > 75 || /\p{Cc}/u.test(line))).toEqual([]);
  expect(readBack(calendar)).toEqual([`2027-03-27T20:00:00.000Z ${title.replace(/[\r\cG]/g, "")} CONFIRMED`]);
  expect(calendarOf({ title: "Festival", start: "2027-05-01", end: "2027-05-03" })).toContain(
    "DTEND;VALUE=DATE:20270504",
  );
});

test.each([
  "FREQ=NEVER",
  "FREQ=MONTHLY;BYMONTHDAY=45",
  "FREQ=WEEKLY;BYDAY=SA,",
  "FREQ=WEEKLY;BYDAY=TH;COUNT=3",
  "FREQ=WEEKLY;COUNT=9;UNTIL=20270401",
])("%s, which readers would refuse or disagree on, is written out date by date", (rule) => {
  const data = { ...BAL, timezone: "Europe/Zurich", recurrence: { rule } };
  expect(calendarOf(data)).toContain("UID:r1-20270313T2030");
  expect(readBack(calendarOf(data))).toEqual(expected(data));
});

test("only published events are public, with nothing that is the moderator's", async () => {
  const site = await testWeb({
    tasks: { jobs: { instructions: "x", schema: { properties: { title: { type: "string" } } } } },
  });
  const [shown, hidden] = ["a", "b"].map((fill) => contentOf(Buffer.from(`\xff\xd8\xff${fill}`, "latin1")));
  const page = jsonContent("the text of a page");
  await putContents(site.db, [shown, hidden, page], site.clock());
  await site.read({ events: [{ ...BAL, evidence: "private quote" }], imageHashes: [shown.hash] });
  await site.read({ url: "https://blues.example/", events: [COURS], imageHashes: [hidden.hash] });
  await site.read({ url: "https://jobs.example/", task: "jobs", records: [{ title: "Baker" }] });
  await site.read({
    url: "https://cal.example/private-0ab1/basic.ics",
    parsed: [{ title: "Stage", start: "2027-04-03" }],
  });
  await site.decide("approve", "Grand bal", "Baker", "Stage");

  for (const path of ["/agenda", "/agenda.ics", "/agenda.rss", "/agenda.json", "/agenda.json?since=0"]) {
    const body = await (await site.visit(path)).text();
    expect(body).toMatch(/Grand bal/);
    expect(body).not.toMatch(/Cours de blues|Baker|private|flags|evidence/);
  }
  const { records } = await site.json("/agenda.json");
  expect(records[0]).toMatchObject({
    revision: 1,
    state: "published",
    occurrences: [{ start: "2027-03-13T20:30:00+01:00" }],
    sources: [SCHOOL],
    poster: `http://localhost/posters/${shown.hash}`,
  });
  expect((await site.visit(`/posters/${shown.hash}`)).headers.get("content-type")).toBe("image/jpeg");
  expect((await site.visit(`/posters/${hidden.hash}`)).status).toBe(404);
  expect((await site.owner(`/images/${hidden.hash}`)).status).toBe(200);
  expect((await site.owner(`/images/${page.hash}`)).status).toBe(404);
});

test("a second page that shows a published event does not make its own poster public", async () => {
  const site = await testWeb();
  const poster = contentOf(Buffer.from("\xff\xd8\xffunseen", "latin1"));
  await putContents(site.db, [poster], site.clock());
  await site.read({ events: [BAL] });
  await site.decide("approve");
  await site.read({ url: "https://blues.example/", events: [BAL], imageHashes: [poster.hash] });
  const { records } = await site.json("/agenda.json");
  expect(records).toMatchObject([{ sources: [SCHOOL, "https://blues.example/"], poster: null }]);
  expect((await site.visit(`/posters/${poster.hash}`)).status).toBe(404);
});

test("a source's secret address is not published as the event's own link either", async () => {
  const site = await testWeb();
  const url = "https://club.example/members?token=s3cret";
  const ticket = "https://tickets.example/bal?key=42";
  await site.read({
    url,
    parsed: [
      { ...BAL, url: `${url}#bal` },
      { ...COURS, url: ticket },
    ],
  });
  await site.decide("approve");
  for (const path of ["/agenda", "/agenda.ics", "/agenda.rss", "/agenda.json", "/agenda.json?since=0"]) {
    const body = await (await site.visit(path)).text();
    expect(body).toContain(ticket);
    expect(body).not.toContain("s3cret");
  }
});

test("`since` a time misses no change, though a slower one was committed after it", async () => {
  const site = await testWeb();
  await site.read({ events: [BAL, COURS] });
  site.clock.advance({ seconds: 10 });
  await site.decide("approve", BAL.title);
  site.clock.advance({ seconds: -5 });
  await site.decide("approve", COURS.title);
  const titlesSince = async (time) =>
    (await site.json(`/agenda.json?since=${time}`)).records.map(({ data }) => data.title);
  expect(await titlesSince("2027-03-01T10:00:08Z")).toContain(BAL.title);
  expect(await titlesSince("2027-03-01T10:00:11Z")).toEqual([]);
});

test("a cancelled event stays, marked, under the same UID and a higher sequence; ETags follow", async () => {
  const site = await testWeb({ locale: "fr" });
  await site.read({ events: [BAL] });
  await site.decide("approve");
  const paths = ["/agenda", "/agenda.ics", "/agenda.rss", "/agenda.json", "/agenda.json?since=0"];
  const tags = await Promise.all(paths.map(async (path) => (await site.visit(path)).headers.get("etag")));
  const statuses = () =>
    Promise.all(
      paths.map(async (path, at) => (await site.visit(path, { headers: { "if-none-match": tags[at] } })).status),
    );
  const before = await site.text("/agenda.ics");
  const zipped = await site.visit("/agenda.ics", { headers: { "accept-encoding": "gzip, br" } });
  expect(gunzipSync(await zipped.arrayBuffer()).toString()).toBe(before);
  site.clock.advance({ hours: 1 });
  await site.read({ events: [{ ...BAL, state: "cancelled" }] });
  expect(await statuses()).toEqual([304, 304, 304, 304, 304]);
  await site.decide("approve");
  expect(await statuses()).toEqual([200, 200, 200, 200, 200]);

  const after = await site.text("/agenda.ics");
  expect(after).toContain(/UID:.*/.exec(before)[0]);
  expect([before, after].map((text) => /SEQUENCE:(\d+).*STATUS:(\w+)/s.exec(text).slice(1))).toEqual([
    ["0", "CONFIRMED"],
    ["1", "CANCELLED"],
  ]);
  expect(parseFeed(await site.text("/agenda.rss")).feed.items[0].title).toBe(
    "[Annulé] Grand bal · samedi 13 mars 2027, 20h30",
  );
  expect(await site.text("/agenda")).toMatch(/lang="fr".*Annulé/s);
  expect(await site.text("/agenda?lang=en")).toMatch(/lang="en".*Saturday 13 March 2027.*Cancelled/s);
  expect((await site.json("/agenda.json")).records[0].state).toBe("cancelled");
  site.clock.set("2027-03-14T10:00:00Z");
  expect(await site.text("/agenda")).not.toContain("Grand bal");
  expect(await site.text("/agenda.ics")).toContain("Grand bal");
});

test("`since` gives changes and withdrawals, and an open series again as its weeks go by", async () => {
  const site = await testWeb();
  await site.read({ events: [BAL, { ...COURS, rule: "FREQ=WEEKLY;BYDAY=TU" }] });
  await site.decide("approve");
  const first = await site.json("/agenda.json");
  const since = (cursor) => site.json(`/agenda.json?since=${cursor}`);
  expect(await since(first.cursor)).toEqual({ cursor: first.cursor, more: false, records: [] });

  site.clock.advance({ hours: 1 });
  await site.decide("reject", "Grand bal");
  const second = await since(first.cursor);
  expect(second.records).toMatchObject([{ id: first.records[0].id, state: "withdrawn", revision: 2, data: null }]);
  expect((await site.json("/agenda.json")).records).toEqual(first.records.slice(1));
  expect((await since("2027-03-01T10:30:00Z")).records).toEqual(second.records);

  site.clock.advance({ days: 28 });
  expect(first.records).toHaveLength(2);
  const third = await since(second.cursor);
  expect(third.records[0].occurrences.at(-1).start > first.records[1].occurrences.at(-1).start).toBe(true);
  expect((await since(third.cursor)).records).toEqual([]);
  expect((await site.visit("/agenda.json?since=yesterday")).status).toBe(400);
});

test("text from a page stays text, and a javascript: link is not a link", async () => {
  const site = await testWeb();
  const title = `<img src=x onerror=alert(1)>]]>"'&\u0001`;
  await site.read({ parsed: [{ ...BAL, title, venue: title, description: title, url: "javascript:alert(1)" }] });
  await site.decide("approve");
  const [{ id }] = await site.records();
  for (const path of ["/agenda", "/review?show=all", `/records/${id}`, "/history"]) {
    const html = await site.text(path);
    expect(html).toContain("&lt;img src=x");
    expect(html).not.toMatch(/<img src=x|href="javascript/);
  }
  const rss = await site.text("/agenda.rss");
  const [item] = parseFeed(rss).feed.items;
  expect(rss).not.toContain("\u0001");
  expect(item).toMatchObject({ link: SCHOOL, description: expect.not.stringContaining("<img") });
  for (const path of ["/agenda.ics", "/agenda.json"]) expect(await site.text(path)).not.toContain("javascript:");
});
