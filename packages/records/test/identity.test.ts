import { describe, expect, test } from "vitest";
import { judgePair } from "../src/identity/same-event.ts";
import { compareTitles } from "../src/identity/titles.ts";
import { agenda } from "../src/index.ts";
import { calendar, codes, readingOf } from "./support.ts";

const on13 = (rest, time = "20h30") => `samedi 13 mars 2027, ${time} : ${rest}`;

test.each([
  ["Soirée swing", "SWING PARTY !", "same"],
  ["Cours débutants", "Cours débutant (complet)", "same"],
  ["Bal du printemps", "Bal de printemp 2027", "same"],
  ["Soirée swing", "Grande soirée swing avec orchestre", "reworded"],
  ["Lindy hop", "Lindy hop niveau 2", "related"],
  ["Cours", "Cours de salsa", "related"],
  ["Lindy hop niveau 1", "Lindy hop niveau 2", "opposed"],
  ["Salsa I", "Salsa II", "opposed"],
  ["Salsa 1.2", "Salsa 2.1", "opposed"],
  ["Groupe A", "Groupe B", "opposed"],
  ["Tango débutants", "Tango avancés", "opposed"],
  ["Stage de salsa avec Maria", "Stage de tango avec Maria", "opposed"],
  ["Cours de swing", "Soirée swing", "opposed"],
  ["Swing avec les Hot Shots", "Swing avec Big Band Léman", "distant"],
  ["Concert des Hot Shots", "Concert du Big Band", "unrelated"],
  ["Soirée dansante", "Grande soirée dansante", "reworded"],
])("%s / %s: %s", (a, b, likeness) => {
  expect([compareTitles(a, b), compareTitles(b, a)]).toEqual([likeness, likeness]);
});

test.each([
  [{ venue: "Salle du Faubourg" }, { venue: "Faubourg" }, "same"],
  [{ venue: "Casino" }, { venue: "Casino", start: "2027-03-13T19:30", timezone: "UTC" }, "same"],
  [{ title: "Bal du printemps" }, { title: "Bal du printemps" }, "same"],
  [{}, {}, "doubtful"],
  [{ title: "Portes ouvertes" }, { title: "Portes ouvertes" }, "doubtful"],
  [{ title: "Pratique du samedi" }, { title: "Pratique du samedi" }, "doubtful"],
  [{ title: "Swing avec orchestre", venue: "Casino" }, { title: "Swing live", venue: "Casino" }, "doubtful"],
  [{ venue: "Casino" }, { venue: "Casino", start: "2027-03-13T21:30" }, "doubtful"],
  [{ venue: "Casino" }, { venue: "Théâtre" }, "different"],
  [{ venue: "Salle 1" }, { venue: "Salle 2" }, "different"],
  [{ venue: "Casino", town: "Nyon" }, { venue: "Casino", town: "Morges" }, "different"],
  [{ venue: "Casino" }, { venue: "Casino", start: "2027-03-14T20:30" }, "different"],
])("on two sources, %j and %j are %s", (a, b, verdict) => {
  const event = { title: "Soirée swing", start: "2027-03-13T20:30", timezone: "Europe/Zurich" };
  expect(judgePair({ ...event, ...a }, { ...event, ...b }, false)).toBe(verdict);
});

describe("on one page", () => {
  test("a reworded title, a new time and a new venue are revisions of one record", async () => {
    const { read, only } = await calendar();
    await read(on13("Soirée swing, Casino"));
    const { id } = await only();
    expect((await read(on13("Grande soirée swing, Casino"))).counts).toEqual({ found: 1, created: 0, updated: 0 });
    expect((await read(on13("Grande soirée swing, Casino", "21h"))).counts.updated).toBe(1);
    expect((await read(on13("Grande soirée swing, Théâtre", "21h"))).counts.updated).toBe(1);
    expect(await only()).toMatchObject({
      id,
      flags: [],
      data: { title: "Grande soirée swing", start: "2027-03-13T21:00", venue: "Théâtre" },
    });
  });

  test.each([
    ["its title has a line of its own", "## Bal du printemps\nsamedi 13 mars 2027", "Spring ball"],
    [
      "another event has its date",
      "samedi 13 mars 2027 : Milonga\nsamedi 13 mars 2027 : Bal du printemps",
      "Bal printanier",
    ],
  ])("a rejected record does not return in the model's own words when %s", async (_, text, renamed) => {
    const { read, only, all } = await calendar();
    const as = (title) => read(text, { records: [{ title, start: "2027-03-13", evidence: "samedi 13 mars 2027" }] });
    await as("Bal du printemps");
    await all("reject");
    for (const title of ["Grand bal du printemps", renamed, "Le bal de printemps", "Bal du printemps"]) {
      await as(title);
      expect((await only()).status).toBe("rejected");
    }
  });

  test("a title that says cancelled, and a new date that names no former one, reach the owner", async () => {
    const { read, list, all } = await calendar();
    await read([on13("Bal"), on13("Milonga")].join("\n"));
    await all("approve");
    const { notices } = await read(`${on13("Bal - ANNULÉ")}\nReportée au samedi 20 mars 2027, 20h30 : Milonga`);
    expect(notices.map(({ title, change }) => `${title} ${change}`).sort()).toEqual(["Bal cancelled", "Milonga moved"]);
    expect(await list()).toHaveLength(2);
  });

  test("two classes on one evening stay two, and an entry printed twice counts once", async () => {
    const { read, list } = await calendar();
    const lines = [
      on13("Lindy niveau 1"),
      on13("Lindy niveau 2"),
      on13("Balboa", "18h"),
      on13("Balboa", "19h"),
      on13("Blues, Casino"),
      on13("Blues, Théâtre"),
    ];
    await read([...lines, lines[0], "samedi 13 mars 2027 : Lindy niveau 2"].join("\n"));
    const before = await list();
    expect(before.map(codes)).toEqual(lines.map(() => []));
    expect((await read(lines.toReversed().join("\n"))).counts).toEqual({ found: 6, created: 0, updated: 0 });
    expect((await list()).map(({ id, data }) => [id, data])).toEqual(before.map(({ id, data }) => [id, data]));
  });

  test("a class that the model skips does not turn into a new one at another time", async () => {
    const { read, list } = await calendar();
    await read(on13("Balboa", "18h"));
    const records = [{ title: "Balboa", start: "2027-03-13T19:00", evidence: "samedi 13 mars 2027, 19h" }];
    await read([on13("Balboa", "18h"), on13("Balboa", "19h")].join("\n"), { records });
    expect((await list()).map((record) => [record.data.start.slice(11), ...codes(record)])).toEqual([
      ["18:00"],
      ["19:00"],
    ]);
  });

  test("a longer title of the same day does not hide that an entry has left", async () => {
    const { read, list } = await calendar();
    await read([on13("Bal"), on13("Bal des enfants")].join("\n"));
    await read(on13("Bal des enfants"));
    expect((await list({ flag: "gone" })).map(({ title }) => title)).toEqual(["Bal"]);
  });

  test("another date is another record, unless the page says that it moved", async () => {
    const { read, list } = await calendar();
    await read(on13("Bal"));
    await read("samedi 20 mars 2027, 20h30 : Bal");
    const [gone, second] = await list();
    expect([codes(gone), codes(second)]).toEqual([["gone"], []]);
    const moved = (start, evidence, extra) => ({ records: [{ title: "Bal", start, evidence, ...extra }] });
    await read("Bal du 20 mars reporté au 27 mars 2027", moved("2027-03-27T20:30", "27 mars 2027"));
    await read(
      "Bal : samedi 3 avril",
      moved("2027-04-03T20:30", "samedi 3 avril", { movedFrom: "2027-03-27", state: "postponed" }),
    );
    const [, last, ...others] = await list();
    expect([last.id, last.data.start, last.data.state, others]).toEqual([second.id, "2027-04-03T20:30", undefined, []]);
  });

  test("an event listed as both cancelled and on is one record with a state", async () => {
    const { read, only, starts } = await calendar();
    await read([on13("Bal"), on13("Bal (annulé)")].join("\n"));
    expect((await only()).data.state).toBe("cancelled");
    expect(await starts("2027-03-01", "2027-04-01")).toEqual([]);
  });
});

describe("on two sources", () => {
  test("the same event is one record with both links, which is gone only when it has left both", async () => {
    const { read, only } = await calendar();
    await read(on13("Soirée swing, Casino"));
    await read(on13("Grande soirée swing, Casino de Nyon"), { source: "town" });
    await read("");
    const record = await only();
    expect([record.flags, record.links.map(({ source, gone }) => [source, gone])]).toEqual([
      [],
      [
        ["town", false],
        ["school", true],
      ],
    ]);
    await read("", { source: "town" });
    expect(codes(await only())).toEqual(["gone"]);
  });

  test("a doubtful pair is only suggested, and is not published by itself", async () => {
    const { read, list } = await calendar();
    await read(on13("Soirée swing, Casino"));
    await read(on13("Soirée swing, Casino", "21h"), { source: "town", autoPublish: true });
    const [first, second] = await list();
    expect(second).toMatchObject({ status: "pending", duplicateIds: [first.id] });
  });

  test("extractors that save at once make no duplicate", async () => {
    const { read, apply, clock, only } = await calendar();
    const together = ["e", "f"].map((source) => readingOf(on13("Bal, Casino"), clock(), { source }));
    await Promise.all([
      apply(together),
      ...["a", "b", "c", "d"].map((source) => read(on13("Bal, Casino"), { source })),
    ]);
    expect((await only()).links).toHaveLength(6);
  });
});

describe("a weekly class", () => {
  const text = "Tous les mercredis à 19h, sauf le 24 mars : Lindy hop";
  const weekly = (extra) => ({
    title: "Lindy hop",
    start: "2027-03-03T19:00",
    evidence: "Tous les mercredis à 19h",
    rule: "FREQ=WEEKLY;BYDAY=WE",
    except: ["2027-03-24"],
    ...extra,
  });
  const dated = (extra) => ({ title: "Lindy hop", start: "2027-03-10T19:00", evidence: "mercredi 10 mars", ...extra });
  const both = `${text}\nmercredi 10 mars : Lindy hop`;

  test("keeps its clock time, and runs eight weeks ahead for as long as its page says so", async () => {
    const { read, starts, clock, all, only } = await calendar();
    await read(text, { records: [weekly()] });
    await all("approve");
    expect(await starts("2027-03-15", "2027-04-01")).toEqual([
      "2027-03-17T19:00:00+01:00",
      "2027-03-31T19:00:00+02:00",
    ]);
    const last = async () => (await starts("2027-03-01", "2028-03-01")).at(-1).slice(0, 10);
    expect(await last()).toBe("2027-04-21");
    clock.advance({ days: 28 });
    expect(await last()).toBe("2027-05-19");
    const { counts } = await read(text, { records: [weekly({ start: "2027-03-31T19:00", except: null })] });
    expect([counts.updated, (await only()).needsReview]).toEqual([0, false]);
    await read("");
    clock.advance({ days: 28 });
    expect(await last()).toBe("2027-05-19");
  });

  test("takes a dated entry as its occurrence, on its page or another", async () => {
    const { read, starts, all, only } = await calendar();
    await read(both, { records: [dated(), weekly()] });
    await all("approve");
    const { notices } = await read("mercredi 10 mars", { path: "/news", records: [dated({ state: "cancelled" })] });
    expect(notices).toMatchObject([{ change: "cancelled", start: "2027-03-10T19:00:00+01:00" }]);
    expect((await only()).revision).toHaveLength(1);
    await all("approve");
    expect(await starts("2027-03-08", "2027-03-15")).toEqual([]);
  });

  test("shows a moved occurrence once, and tells the owner", async () => {
    const { read, starts, all } = await calendar();
    await read(text, { records: [weekly()] });
    await all("approve");
    const moved = dated({ start: "2027-03-11T19:00", evidence: "jeudi 11 mars", movedFrom: "2027-03-10" });
    const { notices } = await read(`${text}\nLindy hop du 10 déplacé au jeudi 11 mars`, { records: [weekly(), moved] });
    expect(notices).toMatchObject([{ change: "moved", movedTo: "2027-03-11T19:00:00+01:00" }]);
    await all("approve");
    expect(await starts("2027-03-08", "2027-03-15")).toEqual(["2027-03-11T19:00:00+01:00"]);
  });

  test.each([
    ["du 10 mars déplacé au", "jeudi 11 mars", "2027-03-11T19:00"],
    ["exceptionnellement à 21h le", "mercredi 10 mars", "2027-03-10T21:00"],
  ])("follows the page's words when the model gives only the new start: %s", async (words, evidence, start) => {
    const { read, starts } = await calendar();
    await read(`${text}\nLindy hop ${words} ${evidence}`, { records: [weekly(), dated({ start, evidence })] });
    expect(await starts("2027-03-08", "2027-03-15")).toEqual([`${start}:00+01:00`]);
  });

  test("steps around a date that has a record already", async () => {
    const { read, starts, list } = await calendar();
    await read("mercredi 10 mars : Lindy hop", { records: [dated()] });
    for (const [page, records] of [
      [both, [dated(), weekly()]],
      [text, [weekly()]],
    ]) {
      await read(page, { records });
      expect(await starts("2027-03-08", "2027-03-15")).toHaveLength(1);
      expect((await list()).flatMap(codes)).toEqual([]);
    }
  });
});

test("a long agenda is whole and in order, with an old series and without what is cancelled", async () => {
  const { db, clock, read } = await calendar();
  const at = (hours) => new Date(Date.UTC(2027, 2, 2, hours)).toISOString().slice(0, 16);
  const events = Array.from({ length: 600 }, (_, n) => ({
    title: `Bal ${n}`,
    start: at(n),
    ...(n < 300 && { state: "cancelled" }),
  }));
  await read("", {
    events: [...events, { title: "Cours", start: "2020-01-01T19:30", recurrence: { rule: "FREQ=WEEKLY" } }],
  });
  const entries = await agenda(db, { from: clock(), to: new Date("2027-06-01"), now: clock(), status: "pending" });
  const times = entries.map(({ startsAt }) => startsAt.getTime());
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  const titles = entries.map(({ title }) => title);
  expect(titles.filter((title) => title !== "Cours")).toEqual(events.slice(300).map(({ title }) => title));
  expect(titles.filter((title) => title === "Cours")).toHaveLength(13);
});

describe("a calendar feed", () => {
  const event = (day, extra) => ({ uid: `u${day}`, title: "Bal", start: `2027-04-${day}T20:00`, ...extra });

  test("is followed by its ids through a new title and date", async () => {
    const { read, only } = await calendar();
    await read("", { events: [event(10)] });
    await read("", { events: [event(10, { title: "Milonga", start: "2027-04-11T20:00" })] });
    await read("", { events: [event(11, { title: "Milonga" })] });
    expect((await only()).data).toMatchObject({ title: "Milonga", start: "2027-04-11T20:00" });
  });

  test("has series that began years ago and are not capped", async () => {
    const { read, starts } = await calendar();
    await read("", { events: [event(10, { start: "2019-01-02T19:00", recurrence: { rule: "FREQ=WEEKLY" } })] });
    expect(await starts("2029-01-01", "2029-01-08")).toEqual(["2029-01-03T19:00:00+01:00"]);
  });

  test("cancels nothing by omission, and flags nothing that its size limit pushed out", async () => {
    const { read, list } = await calendar();
    const events = Array.from({ length: 13 }, (_, at) => event(10 + at));
    await read("", { events });
    await read("", { events: events.slice(1, -1) });
    expect((await list({ flag: "any" })).map(({ data }) => [data.start, data.state])).toEqual([
      ["2027-04-10T20:00", undefined],
    ]);
  });
});

test("a source's second page finds its record, though forty sources give that title on that day", async () => {
  const { apply, clock, list } = await calendar();
  const sources = Array.from({ length: 40 }, (_, index) => `school${index}`);
  const text = "samedi 13 mars 2027, 20h30 : Soirée swing";
  for (const source of sources) await apply([readingOf(text, clock(), { source })]);
  expect(await list()).toHaveLength(40);
  for (const source of sources.slice(0, 10)) await apply([readingOf(text, clock(), { source, path: "/news" })]);
  expect(await list()).toHaveLength(40);
});
