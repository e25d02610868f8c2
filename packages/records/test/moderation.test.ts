import { describe, expect, test } from "vitest";
import * as records from "../src/index.ts";
import { nearingNotices } from "../src/index.ts";
import { calendar, codes, configOf, readingOf, timezone } from "./support.ts";

const bal = (time = "20h30", rest = "Bal swing, Casino") => `samedi 13 mars 2027, ${time} : ${rest}`;
const milonga = (day) => `${day} avril 2027, 20h : Milonga`;

async function published(text = bal()) {
  const self = await calendar();
  await self.read(text);
  const approval = await self.all("approve");
  return { ...self, approval, id: approval.changed[0].id };
}

describe("a published record", () => {
  test("stays up while its revision waits, and the owner is told once", async () => {
    const { read, only, all } = await published();
    expect((await read(bal("21h"))).notices).toMatchObject([{ change: "moved", movedTo: "2027-03-13T21:00:00+01:00" }]);
    expect((await read(bal("21h"))).notices).toEqual([]);
    const revision = [{ field: "start", before: "2027-03-13T20:30", after: "2027-03-13T21:00" }];
    expect(await only()).toMatchObject({
      data: { start: "2027-03-13T20:30" },
      revision,
      needsReview: true,
      publicRevision: 1,
    });
    await all("approve");
    expect(await only()).toMatchObject({
      data: { start: "2027-03-13T21:00" },
      revision: [],
      needsReview: false,
      publicRevision: 2,
    });
  });

  test("raises no revision for rewording, a forgotten field, a change taken back, or one dismissed before", async () => {
    const { read, list, all } = await published();
    for (const pages of [
      [bal("20h30", "Grand bal swing, Le Casino")],
      [bal("20h30", "Bal swing")],
      [bal("21h"), bal()],
    ]) {
      for (const page of pages) await read(page);
      expect(await list({ needsReview: true })).toEqual([]);
    }
    await read(bal("22h"));
    await all("dismiss");
    await read(bal("22h"));
    expect(await list({ needsReview: false })).toMatchObject([
      { data: { title: "Bal swing", start: "2027-03-13T20:30" } },
    ]);
  });

  test("that leaves its page is flagged, with a notice only in the next 14 days", async () => {
    const { read, list, all } = await published(`${bal()}\n${milonga(10)}`);
    expect((await read("Rien")).notices).toMatchObject([{ title: "Bal swing", change: "gone" }]);
    expect((await list({ needsReview: true })).map((record) => [record.status, ...codes(record)])).toEqual(
      Array(2).fill(["published", "gone"]),
    );
    await all("approve");
    expect(await list({ needsReview: true })).toEqual([]);
    await read(bal());
    expect(await list({ flag: "gone" })).toHaveLength(1);
  });

  test("that is cancelled gives a notice, even when the model leaves it out", async () => {
    const { read } = await published();
    const text = bal("20h30", "Bal swing, Casino (annulé)");
    expect((await read(text, { records: [] })).notices).toMatchObject([{ change: "gone" }]);
    expect((await read(text)).notices).toMatchObject([{ change: "cancelled" }]);
  });
});

test("a model that goes blind is refused once, then its omissions are flagged", async () => {
  const text = `${bal()}\n${milonga(10)}`;
  const { read, list } = await published(text);
  expect(await read(text, { records: [] })).toMatchObject({ kind: "blind" });
  expect(await read(text, { records: [], sameInstructions: false })).toMatchObject({ kind: "applied", notices: [] });
  expect(
    (await read(text, { records: [{ title: "Milonga", start: "2027-04-10T20:00", evidence: "10 avril 2027, 20h" }] }))
      .notes[0],
  ).toContain("Bal swing");
  expect(await list({ flag: "any" })).toEqual([]);
  await read(text, { records: [], acceptBlind: true });
  expect((await list()).flatMap(codes)).toEqual(["omitted", "omitted"]);
  expect(await read(text, { records: [] })).toMatchObject({ kind: "applied" });
  await read(text);
  expect(await list({ flag: "any" })).toEqual([]);
});

test("a source that publishes by itself holds back what is flagged or was reopened", async () => {
  const { read, list, decide } = await calendar();
  const page = (time) => read(`${bal(time)}\nlundi 10 avril 2027 : Milonga`, { autoPublish: true });
  await page("20h");
  await page("21h");
  const [clean, flagged] = await list();
  expect([clean.status, clean.data.start, flagged.status]).toEqual(["published", "2027-03-13T21:00", "pending"]);
  await decide({ id: clean.id, action: "reopen" });
  await page("22h");
  expect(await list({ status: "published" })).toEqual([]);
});

test("an edit survives the page's own change, which is flagged, and returns when the edit is undone", async () => {
  const { read, only, decide, undo, id } = await published();
  const edit = await decide({ id, action: "edit", changes: { venue: "Casino, salle 2", title: "Bal swing" } });
  await read(bal("20h30", "Bal swing, Théâtre"));
  expect(await only()).toMatchObject({
    data: { venue: "Casino, salle 2" },
    editedFields: ["venue"],
    flags: [{ code: "edit_overrules_page" }],
  });
  await undo(edit);
  expect(await only()).toMatchObject({ data: { venue: "Casino" }, revision: [{ after: "Théâtre" }], flags: [] });
});

test("a wrong edit is refused with its reason, and its record is not approved", async () => {
  const { read, only, decide } = await calendar({
    config: configOf({ events: { fields: { style: { enum: ["swing"] } } } }),
  });
  await read(bal());
  const { id } = await only();
  const wrong = [
    { start: "2027-02-30" },
    { title: "" },
    { end: "2027-03-01" },
    { url: "javascript:alert(1)" },
    { style: "polka" },
    { colour: "red" },
    { recurrence: { rule: "X" } },
  ];
  for (const changes of wrong) {
    const { refused, changed } = await decide({ id, action: "edit", changes }, { id, action: "approve" });
    expect([changed, refused]).toMatchObject([
      [],
      [{ kind: "invalid", message: expect.stringContaining(Object.keys(changes)[0]) }],
    ]);
  }
  await decide({ id, action: "edit", changes: { style: "Swing", end: "2027-03-13 02:00" } });
  await decide({ id, action: "edit", changes: { start: "2027-03-20T20:30" } });
  expect((await only()).data).toMatchObject({ style: "swing", end: "2027-03-21T02:00" });
});

test("of two moderators acting at once, one is told of the conflict", async () => {
  const { read, only, decide } = await calendar();
  await read(bal());
  const { id, version } = await only();
  const results = await Promise.all(["approve", "reject"].map((action) => decide({ id, version, action })));
  expect(results.flatMap(({ refused }) => refused)).toMatchObject([{ kind: "conflict" }]);
});

test("reject all like this covers a title's future dates on that source, until it is undone", async () => {
  const { read, list, decide, undo } = await calendar();
  await read([bal(), milonga(10), milonga(17)].join("\n"));
  const rejection = await decide({ id: (await list())[1].id, action: "reject-like" });
  await read([bal(), milonga(10), milonga(17), milonga(24)].join("\n"), { autoPublish: true });
  await read(milonga(30), { source: "town" });
  expect((await list()).map(({ status }) => status)).toEqual([
    "published",
    "rejected",
    "rejected",
    "rejected",
    "pending",
  ]);
  await undo(rejection);
  await read(milonga(25));
  expect(await list({ status: "rejected" })).toEqual([]);
});

test("a merge lasts through re-reads, and can be undone", async () => {
  const { read, list, only, decide, undo } = await calendar();
  const readBoth = async () => [await read(bal()), await read(bal("21h"), { source: "town" })];
  await readBoth();
  const before = await list();
  const merge = await decide({ id: before[1].id, action: "merge", into: { id: before[0].id } });
  await readBoth();
  expect(await only()).toMatchObject({ data: before[0].data, links: [{}, {}] });
  await undo(merge);
  await readBoth();
  const essentials = ({ id, data, links, flags }) => ({ id, data, links, flags });
  expect((await list()).map(essentials)).toEqual(before.map(essentials));
});

test("decisions are undone latest first, and all are in the history", async () => {
  const { db, clock, all, undo, approval, id } = await published();
  const rejection = await all("reject");
  expect((await undo(approval)).refused).toMatchObject([{ kind: "conflict" }]);
  await undo(rejection);
  await undo(approval);
  const { status, history } = await records.getRecord(db, id, { now: clock() });
  expect([status, ...history.map(({ action }) => action)]).toEqual([
    "pending",
    "undo",
    "undo",
    "reject",
    "approve",
    "created",
  ]);
});

test("public changes come in order, withdrawals and purges included", async () => {
  const { db, clock, read, list, decide, id } = await published(`${bal()}\n${milonga(10)}\n${milonga(17)}`);
  const since = async (cursor) =>
    (await records.changesSince(db, cursor, { now: clock() })).map((change) => [
      change.revision,
      change.record?.source,
    ]);
  await read(bal(), { source: "town" });
  const cursor = await records.publicCursor(db);
  await read(bal(), { source: "town" });
  expect(await since(cursor)).toEqual([]);
  await decide({ id: (await list())[1].id, action: "reject" });
  expect(await db.transaction().execute((trx) => records.purgeSource(trx, "school", { now: clock() }))).toEqual({
    deleted: 2,
    kept: 1,
  });
  expect(await since(cursor)).toEqual([
    [2, undefined],
    [3, "town"],
    [2, undefined],
  ]);
  expect(await list()).toMatchObject([{ id }]);
  expect((await read(milonga(10))).counts.created).toBe(1);
});

test("an imported calendar keeps its ids, and is not queued again before or after a run", async () => {
  const { db, clock, read, list } = await calendar();
  const events = [
    { uid: "a", title: "Grand bal swing", start: "2027-03-13T20:30" },
    { uid: "b", title: "Milonga", start: "2027-04-10T20:00" },
  ];
  const load = () => records.importEvents(db, events, { timezone, now: clock() });
  await read(milonga(10));
  expect(await load()).toEqual({ created: 2, updated: 0, unchanged: 0, merged: 1 });
  expect((await read(`${bal()}\n${milonga(10)}`)).counts).toEqual({ found: 2, created: 0, updated: 0 });
  expect(await load()).toMatchObject({ unchanged: 2 });
  expect(await list()).toMatchObject(
    ["a", "b"].map((id) => ({ id, status: "published", needsReview: false, source: "school" })),
  );
});

test("a dry run writes nothing, and shows what would change", async () => {
  const { apply, clock, list } = await published(`${bal()}\n${milonga(10)}\n${milonga(11)}`);
  const before = await list();
  const [{ preview }] = await apply([readingOf([bal("21h"), milonga(11), milonga(17)].join("\n"), clock())], true);
  expect(preview.map(({ change }) => change)).toEqual(["changed", "same", "gone", "new"]);
  expect(await list()).toEqual(before);
});

test.each(["postgres", "pglite"])("lists, figures and evidence on %s", async (kind) => {
  const { db, clock, read, list, decide, undo } = await calendar({ kind });
  const today = () => ({ now: clock(), timezone });
  const hash = "a".repeat(64);
  await read(`# Agenda\n${milonga(10)}\n${bal()}`, { imageHashes: [hash] });
  const [first] = await list({ search: "casino BAL", source: "school" });
  expect(first.evidence[0].excerpt.filter(({ marked }) => marked)).toMatchObject([
    { text: "samedi 13 mars 2027, 20h30" },
  ]);
  expect(await records.listRecords(db, { ...today(), limit: 1, offset: 1 })).toMatchObject({
    total: 2,
    records: [{ title: "Milonga" }],
  });
  const approval = await decide({ id: first.id, action: "approve" });
  const filters = [{ status: "pending" }, { status: "published" }, { status: "rejected" }, { needsReview: true }];
  const lists = await Promise.all(filters.map((filter) => records.listRecords(db, { ...today(), ...filter })));
  expect(lists.map(({ total }) => total)).toEqual([1, 1, 0, 1]);
  expect(await records.isPublishedImage(db, hash)).toBe(true);
  await undo(approval);
  expect(await records.isPublishedImage(db, hash)).toBe(false);
  expect(await records.recordContentHashes(db).execute()).toEqual([{ hash }]);
  expect((await list({})).map(({ createdAt }) => createdAt)).toEqual([clock(), clock()]);
  expect(await records.lastEventDays(db, ["school", "town"])).toEqual(new Map([["school", "2027-04-10"]]));
  expect(await records.hasCurrentRecord(db, ["school"], today())).toBe(true);
  clock.advance({ days: 41 });
  expect([await records.hasCurrentRecord(db, ["school"], today()), await list({ needsReview: true })]).toEqual([
    false,
    [],
  ]);
});

test("the further dates of a series that is gone come up once a week, each of them once", async () => {
  const { db, clock, read, only } = await calendar();
  const series = { title: "Cours", start: "2027-03-01T19:00", recurrence: { rule: "FREQ=DAILY" } };
  await read("", { events: [series], autoPublish: true });
  await read("", { events: [] });
  const toldAt = new Map([[(await only()).id, clock()]]);
  const daysAfter = async (days) =>
    (await nearingNotices(db, toldAt, new Date(+clock() + days * 86_400_000))).map(({ start }) => start.slice(8, 10));
  expect(await daysAfter(6)).toEqual([]);
  expect(await daysAfter(7)).toEqual(["16", "17", "18", "19", "20", "21", "22"]);
});
