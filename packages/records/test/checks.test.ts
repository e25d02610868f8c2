import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { planPage } from "../src/reading/plan-page.ts";
import { highlight } from "../src/text/fold.ts";
import { codes, readingOf } from "./support.ts";

/** One page, read again and again with no store. */
function page({ first = false } = {}) {
  let texts = [];
  return (day, text, answer, options) => {
    const now = new Date(`${day}T10:00:00Z`);
    const records = [answer].flat().map((record) => ({ title: "Bal", evidence: text, ...record }));
    const plan = planPage(
      readingOf(text, now, { records, ...options }),
      { known: [], texts, isFirstReading: first && texts.length === 0 },
      now,
    );
    texts = plan.texts;
    return plan.entries.map(({ entry }) => ({ ...entry.data, flags: codes(entry) }));
  };
}
const once = (text, answer, options) => page({ first: true })("2027-03-01", text, answer, options);

describe("a date as pages write it passes with no flag", () => {
  test.each([
    "Samedi 13 mars 2027, 20h30",
    "sam. 13 mars à 20 h 30",
    "SA 13.03. 20.30 Uhr",
    "Samstag, den 13. März 2027",
    "Sa., 13. 3. 2027",
    "Saturday, March 13th, 2027 at 8:30 pm",
    "Sat Mar 13",
    "Saturday the 13th of March",
    "13/03/27",
    "3/13/2027",
    "2027-03-13T20:30",
    "du 13 au 15 mars 2027",
    "13-14 mars 2027",
    "13/14 mars 2027",
    "13.-14.3.2027",
    "March 13 - April 2, 2027",
    "les 6, 13, 20 et 27 mars 2027",
    "vendredi 12 et samedi 13 mars",
    "du samedi 13 mars au dimanche 2 janvier 2028",
    "Sa/So 13./14. März",
    "Sat-Sun, March 13-14",
    "Sa 13. 3.",
    "sam 13-03",
    "13/14.03.2027",
    "20h 13.03.2027",
    "13 March '27",
    "Mar 13 - Mar 15, 2027",
    "6 Mar, 13 Mar 2027",
    "Sat March 13 - Sun March 14",
    "13 mars (samedi)",
    "les samedis 6, 13 et 20 mars",
    "Dance with me – 13 March 2027",
    "Entrée 15 Fr. | 13 mars 2027",
    "Saturday 13 March – 1920s Night",
    "samedi 13 mars, 2000 Neuchâtel",
  ])("%s", (text) => {
    expect(once(text, { start: "2027-03-13T20:30" })).toMatchObject([{ start: "2027-03-13T20:30", flags: [] }]);
  });

  test("with its month and year in a heading", () => {
    const answer = { start: "2027-03-13", evidence: "Mars 2027 … Samedi 13" };
    expect(once("## Mars 2027\n\nSamedi 6 : Cours\n\nSamedi 13 : Bal", answer)).toMatchObject([{ flags: [] }]);
  });

  test.each([
    ["## Avril 2027", "mar. 13", "2027-04-13"],
    ["## Avril 2027", "Samedi 17, 20.30", "2027-04-17"],
    ["## Avril 2027\nCasino, 2000 Neuchâtel", "17 avril", "2027-04-17"],
    ["## Décembre 2027 - Janvier 2028", "8 janvier", "2028-01-08"],
    ["## Décembre - Janvier 2028", "18 décembre", "2027-12-18"],
    [`# Join us in 2027 ${"for evenings of music and dancing ".repeat(3)}`, "July 7", "2027-07-07"],
    ["## Saison 26/27", "17 avril", "2027-04-17"],
  ])("under %j: %s", (heading, evidence, start) => {
    expect(once(`${heading}\n${evidence} : Bal`, { start, evidence })).toMatchObject([{ start, flags: [] }]);
  });

  test("when an abbreviation is both a weekday and a month", () => {
    expect(once("mar. 13 avril", { start: "2027-04-13" })).toMatchObject([{ flags: [] }]);
    expect(once("di 14 mars", { start: "2027-03-14" })).toMatchObject([{ flags: [] }]);
  });
});

describe("what fails a check is kept, with a flag", () => {
  test.each([
    ["weekday_mismatch", "Vendredi 13 mars 2027", {}],
    ["weekday_mismatch", "Vendredi 13 mars 2027", { evidence: "13 mars" }],
    ["evidence_missing", "Bal bientôt", { evidence: "samedi 13 mars 2027" }],
    ["evidence_missing", "Bal le 13 mars 2027", { start: "2027-03-03", evidence: "3 mars 2027" }],
    ["date_unsupported", "samedi 20 mars 2027", {}],
    ["date_unsupported", "Bal à 13h", {}],
    ["date_unsupported", "samedi 20.03", {}],
    ["date_unsupported", "2027-03-04", { start: "2027-04-03" }],
    ["date_unsupported", "Lundi de Pentecôte", { start: "2027-05-17" }],
    ["weekday_mismatch", "13 mars 2027 (vendredi)", {}],
    ["date_invalid", "31 avril 2027", { start: "2027-04-31" }],
    ["end_before_start", "13 mars 2027", { end: "2027-03-10T23:00" }],
    ["link_not_on_page", "13 mars 2027", { url: "https://elsewhere.example/bal" }],
    ["link_not_on_page", "13 mars 2027 [x](javascript:alert(1))", { url: "javascript:alert(1)" }],
    ["year_guessed", "13 mars", {}],
    ["year_guessed", "© 2027\n13 mars", { evidence: "13 mars" }],
  ])("%s: %s", (code, text, answer) => {
    const [entry] = once(text, { start: "2027-03-13T21:00", ...answer });
    expect(entry.flags).toEqual([code]);
    expect([entry.url, entry.end]).toEqual([undefined, undefined]);
  });

  test("a date seen only on a poster", () => {
    const answer = { start: "2027-03-13", evidence: "SAMEDI 13 MARS" };
    expect(once("Voir l'affiche", answer, { imageHashes: ["a".repeat(64)] })).toMatchObject([
      { flags: ["image_only"] },
    ]);
  });
});

test("a quote is found whatever its spacing, case, typography and links", () => {
  const text = "L’ÉTÉ\u00a0–  [samedi 13\nmars](/a) 2027, 20h30";
  const evidence = "l'été - Samedi 13 mars 2027, 20 h 30";
  expect(once(text, { start: "2027-03-13", evidence })).toMatchObject([{ flags: [] }]);
  expect(highlight(`Bal. ${text} !`, evidence).map((part) => part.marked)).toEqual([false, true, false]);
});

test("titles that differ in a year are not one entry printed twice", () => {
  const answers = ["Nés en 2015", "Nés en 2016"].map((title) => ({ title, start: "2027-03-13" }));
  expect(once("samedi 13 mars", answers)).toHaveLength(2);
});

test("21h-2h ends the next day", () => {
  expect(once("samedi 13 mars, 21h-2h", { start: "2027-03-13T21:00", end: "2027-03-13T02:00" })).toMatchObject([
    { end: "2027-03-14T02:00", flags: [] },
  ]);
});

test.each(["/bal?x=1", "https://school.example/bal?x=1"])("the link %s is resolved against the page", (url) => {
  expect(once("samedi 13 mars [Bal](/bal?x=1)", { start: "2027-03-13", url })).toMatchObject([
    { url: "https://school.example/bal?x=1", flags: [] },
  ]);
});

test("a source's defaults fill blanks only, and its zone is the record's", () => {
  const options = { defaults: { town: "Nyon", venue: "Studio" }, timezone: "America/New_York" };
  expect(once("samedi 13 mars", { start: "2027-03-13", venue: "Casino" }, options)).toMatchObject([
    { town: "Nyon", venue: "Casino", timezone: "America/New_York" },
  ]);
});

describe("years", () => {
  test("last year's concert is not published as this year's", () => {
    expect(once("samedi 14 mars 2026", { start: "2027-03-14" })).toEqual([]);
    expect(once("## Concerts 2026\nsamedi 14 mars", { start: "2027-03-14", evidence: "samedi 14 mars" })).toEqual([]);
    expect(once("## Concerts 2026\n14 mars", { start: "2027-03-14", evidence: "14 mars" })).toMatchObject([
      { flags: ["year_guessed"] },
    ]);
    expect(once("samedi 14 mars", { start: "2027-03-14" })).toMatchObject([{ flags: ["weekday_mismatch"] }]);
  });

  test("an old post with no year does not become next year's festival", () => {
    const read = page();
    expect(read("2027-03-01", "Festival le 13 mars", { start: "2027-03-13" })).toMatchObject([{ flags: [] }]);
    expect(read("2027-11-01", "Festival le 13 mars", { start: "2028-03-13" })).toEqual([]);
  });

  test("a model that takes too early a year does not lose the event", () => {
    expect(page()("2027-12-20", "9 janvier", { start: "2027-01-09" })).toMatchObject([{ start: "2028-01-09" }]);
    expect(once("samedi 13 mars", { start: "2026-03-13" })).toMatchObject([{ start: "2027-03-13", flags: [] }]);
    expect(once("samedi 14 mars", { start: "2026-03-14" })).toEqual([]);
  });

  test("a year on the page outranks the age of the text", () => {
    const read = page();
    read("2027-03-01", "13 mars", { start: "2027-03-13" });
    const answer = { start: "2028-03-13", evidence: "13 mars" };
    expect(read("2027-11-01", "# Saison 2027/28\n13 mars", answer)).toMatchObject([{ start: "2028-03-13", flags: [] }]);
  });

  test("only what was there at the source's first reading has a guessed year", () => {
    const read = page({ first: true });
    const answers = ["13 mars", "20 mars"].map((evidence) => ({ evidence, start: `2027-03-${evidence.slice(0, 2)}` }));
    read("2027-03-01", "13 mars", answers[0]);
    expect(read("2027-03-02", "13 mars\n20 mars", answers).map(({ flags }) => flags)).toEqual([[], ["year_guessed"]]);
  });
});

describe("ce samedi", () => {
  const text = "Ce samedi, 21h : Bal";

  test("is the Saturday after the text appeared, whenever it is read", () => {
    fc.assert(
      fc.property(fc.array(fc.integer({ min: 1, max: 40 }), { maxLength: 6 }), (gaps) => {
        const read = page();
        let day = 1;
        for (const gap of [0, ...gaps]) {
          day += gap;
          const date = (number) => new Date(Date.UTC(2027, 2, number)).toISOString().slice(0, 10);
          const starts = read(date(day), text, { start: date(day + ((13 - (day % 7)) % 7)) }).map(({ start }) => start);
          expect(starts).toEqual(day <= 6 ? ["2027-03-06"] : []);
        }
      }),
      { seed: 5, numRuns: 50 },
    );
  });

  test.each([
    ["2027-03-15", []],
    ["2027-03-16", ["2027-03-20"]],
  ])("is new after more than a week away: back on %s", (day, starts) => {
    const read = page();
    read("2027-03-01", text, { start: "2027-03-06" });
    read("2027-03-08", "Rien", []);
    expect(read(day, text, { start: "2027-03-20" }).map(({ start }) => start)).toEqual(starts);
  });

  test("is not the Saturday of next week", () => {
    expect(once("Samedi de la semaine prochaine", { start: "2027-03-13" })).toMatchObject([{ start: "2027-03-13" }]);
  });

  test("is new when the title below it is", () => {
    const read = page();
    read("2027-03-01", "## Ce samedi\nBal", { start: "2027-03-06", evidence: "Ce samedi" });
    const answer = { title: "Milonga", start: "2027-03-13", evidence: "Ce samedi" };
    expect(read("2027-03-08", "## Ce samedi\nMilonga", answer)).toMatchObject([{ start: "2027-03-13" }]);
  });
});

describe("rules", () => {
  const weekly = { start: "2027-03-03T19:00", rule: "FREQ=WEEKLY;BYDAY=WE" };

  test("are never inferred from a list of dates", () => {
    const entries = once("Les 3, 10 et 24 mars 2027, 19h", weekly);
    expect(entries.map(({ start, recurrence }) => [start.slice(8, 10), recurrence])).toEqual(
      ["03", "10", "24"].map((day) => [day, undefined]),
    );
  });

  test.each([
    ["Tous les mercredis, 19h", {}, []],
    ["Mercredi 19h", {}, []],
    ["Mittwochs 19 Uhr", { start: "2027-03-01T19:00" }, []],
    ["Tous les mercredis, sauf vacances", {}, ["undated_exception"]],
    ["Every Wednesday", { except: ["school breaks"] }, ["undated_exception"]],
    ["Tous les jeudis", {}, ["weekday_mismatch"]],
    ["Mercredi 3 mars 2027", {}, ["rule_doubtful"]],
    ["Un mercredi sur deux", { rule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=WE" }, ["rule_doubtful"]],
    ["Tous les mercredis", { rule: "FREQ=SECONDLY" }, ["rule_doubtful"]],
    ["Tous les mercredis", { rule: "often" }, ["rule_doubtful"]],
  ])("%s %j", (text, answer, flags) => {
    expect(once(text, { ...weekly, ...answer })).toMatchObject([{ start: "2027-03-03T19:00", flags }]);
  });

  test("that the model leaves out do not move or lose the date that it gives", () => {
    const read = page();
    for (const [day, start] of [
      ["2027-03-08", "2027-04-02"],
      ["2027-04-05", "2027-05-07"],
    ])
      expect(read(day, "Chaque premier vendredi du mois", { start })).toMatchObject([{ start, flags: [] }]);
  });

  test("do not run for another year when their last day has none", () => {
    const read = page();
    const text = "Tous les mercredis jusqu'au 30 juin";
    expect(read("2027-03-01", text, { ...weekly, rule: `${weekly.rule};UNTIL=20270630T000000Z` })).toMatchObject([
      { recurrence: { rule: `${weekly.rule};UNTIL=20270630` } },
    ]);
    expect(read("2027-09-06", text, { start: "2027-09-08T19:00", rule: `${weekly.rule};UNTIL=20280630` })).toEqual([]);
  });
});

test("no answer that passes validation makes a page fail", () => {
  const time = fc.oneof(
    fc.constantFrom(
      "2027-03-13",
      "2027-02-30",
      "2028-02-29T24:00",
      "2027-13-01T25:61",
      "0000-01-01",
      "9999-12-31T23:59",
    ),
    fc.string(),
  );
  const words = fc
    .array(
      fc.constantFrom(
        "ce",
        "samedi",
        "13",
        "29 février",
        "mars",
        "2027",
        "tous les",
        "…",
        "\n",
        "# ",
        "[a](b)",
        "Bal",
        "💃",
      ),
      { maxLength: 8 },
    )
    .map((all) => all.join(" "));
  const rule = fc.constantFrom(
    undefined,
    "FREQ=DAILY",
    "FREQ=WEEKLY;BYDAY=XX",
    "FREQ=YEARLY;COUNT=9999",
    "FREQ=WEEKLY;UNTIL=99999999",
    "FREQ=DAILY;INTERVAL=0",
  );
  const answer = fc.record({
    title: words,
    evidence: words,
    start: time,
    end: time,
    movedFrom: time,
    rule,
    url: fc.string(),
    timezone: fc.string(),
    except: fc.array(time, { maxLength: 2 }),
  });
  fc.assert(
    fc.property(words, fc.array(answer, { maxLength: 4 }), (text, answers) => {
      for (const entry of once(text, [{ start: "2027-05-01" }, ...answers])) expect(entry.title).not.toBe("");
    }),
    { seed: 5, numRuns: 200 },
  );
});
