import { parsedEventSchema } from "@vigie/contracts";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseCalendar } from "../src/calendar/parse-calendar.ts";

const vevent = (...lines) => ["BEGIN:VEVENT", ...lines, "END:VEVENT"].join("\r\n");
const calendar = (...parts) => ["BEGIN:VCALENDAR", "VERSION:2.0", ...parts, "END:VCALENDAR", ""].join("\r\n");
const parse = (...parts) => parseCalendar(calendar(...parts), "Europe/Zurich");
const one = (...lines) => parse(vevent("SUMMARY:Bal", ...lines)).events[0];
const zurich = (name, time) => `${name};TZID=Europe/Zurich:${time}00`;
const weekly = (...lines) =>
  vevent("UID:class", "SUMMARY:Lindy", zurich("DTSTART", "20270303T1900"), "DURATION:PT1H", ...lines);
const change = (of, to, ...lines) =>
  vevent("UID:class", "SUMMARY:Lindy", zurich("RECURRENCE-ID", of), zurich("DTSTART", to), ...lines);

describe("times", () => {
  test.each([
    ["a named zone is kept", ["DTSTART;TZID=America/Toronto:20270314T203000"], "2027-03-14T20:30", "America/Toronto"],
    ["UTC is shown in the source's zone", ["DTSTART:20270714T183000Z"], "2027-07-14T20:30", "Europe/Zurich"],
    ["a floating time is the source's", ["DTSTART:20270314T203000"], "2027-03-14T20:30", "Europe/Zurich"],
    ["a UTC rule stays in UTC", ["DTSTART:20270314T193000Z", "RRULE:FREQ=WEEKLY"], "2027-03-14T19:30", "UTC"],
    ["the hour that comes twice stays in UTC", ["DTSTART:20271031T013000Z"], "2027-10-31T01:30", "UTC"],
    ["a date needs no VALUE=DATE", ["DTSTART:20270314"], "2027-03-14", undefined],
  ])("%s", (_, lines, start, timezone) => {
    const event = one(...lines);
    expect([event.start, event.timezone]).toEqual([start, timezone]);
  });

  test("X-WR-TIMEZONE rules floating times and UTC rules, unless the rule names UTC's weekday", () => {
    const { events } = parse(
      "X-WR-TIMEZONE:America/Chicago",
      vevent("SUMMARY:A", "DTSTART:20270301T190000"),
      vevent("SUMMARY:B", "DTSTART:20270302T200000Z", "RRULE:FREQ=WEEKLY;BYDAY=TU"),
      vevent("SUMMARY:C", "DTSTART:20270304T010000Z", "RRULE:FREQ=WEEKLY;BYDAY=TH"),
    );
    expect(events.map(({ start, timezone }) => `${start} ${timezone}`)).toEqual([
      "2027-03-01T19:00 America/Chicago",
      "2027-03-02T14:00 America/Chicago",
      "2027-03-04T01:00 UTC",
    ]);
  });

  test.each([
    [["DTSTART;VALUE=DATE:20270314", "DTEND;VALUE=DATE:20270317"], "2027-03-16"],
    [["DTSTART;VALUE=DATE:20270314", "DTEND;VALUE=DATE:20270315"], undefined],
    [["DTSTART;VALUE=DATE:20270314", "DURATION:P1W"], "2027-03-20"],
    [[zurich("DTSTART", "20270327T2200"), "DURATION:PT6H"], "2027-03-28T05:00"],
    [[zurich("DTSTART", "20270327T2200"), "DURATION:P1D"], "2027-03-28T22:00"],
    [[zurich("DTSTART", "20270314T2000"), "DTEND:20270314T220000Z"], "2027-03-14T23:00"],
    [[zurich("DTSTART", "20270314T2000"), zurich("DTEND", "20270314T0200")], undefined],
    [["DTSTART:20270313T230000Z", "DTEND:20270315T230000Z", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"], "2027-03-15"],
  ])("%j ends at %s", (lines, end) => {
    expect(one(...lines).end).toBe(end);
  });
});

describe("zone names", () => {
  test.each([
    ["W. Europe Standard Time", "Europe/Zurich"],
    ["GMT Standard Time", "Europe/London"],
    ['"(UTC+07:00) Bangkok, Hanoi, Jakarta"', "Asia/Bangkok"],
    ["(UTC-05:00) Eastern Time (US & Canada)", "America/New_York"],
    ["/mozilla.org/20050126_1/Europe/Lisbon", "Europe/Lisbon"],
    ["europe/paris", "Europe/Paris"],
    ["UTC+3", "Etc/GMT-3"],
  ])("%s is %s", (tzid, zone) => {
    expect(one(`DTSTART;TZID=${tzid}:20270714T200000`)).toMatchObject({ start: "2027-07-14T20:00", timezone: zone });
  });

  const custom = (frequency) => [
    "BEGIN:VTIMEZONE\r\nTZID:Customized Time Zone",
    "BEGIN:STANDARD\r\nDTSTART:16010101T020000\r\nTZOFFSETFROM:-0700\r\nTZOFFSETTO:-0800",
    `RRULE:FREQ=${frequency};INTERVAL=1;BYDAY=1SU;BYMONTH=11\r\nEND:STANDARD`,
    "BEGIN:DAYLIGHT\r\nDTSTART:16010101T020000\r\nTZOFFSETFROM:-0800\r\nTZOFFSETTO:-0700",
    "RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=2SU;BYMONTH=3\r\nEND:DAYLIGHT\r\nEND:VTIMEZONE",
    vevent("SUMMARY:Bal", "DTSTART;TZID=Customized Time Zone:20270714T200000"),
  ];

  test("an unknown name is found by its offsets and clock changes", () => {
    const { events, notes } = parse(...custom("YEARLY"));
    expect(events[0].timezone).toMatch(/^America\/(Los_Angeles|Tijuana)$/);
    expect(notes).toEqual([]);
  });

  test("a definition that changes every second is not followed, and the guess is noted", () => {
    const { events, notes } = parse(...custom("SECONDLY"));
    expect(events[0].timezone).toBe("Europe/Zurich");
    expect(notes).toEqual([expect.stringContaining('"Customized Time Zone" is unknown')]);
  });
});

describe("recurrence", () => {
  test.each([
    [zurich("DTSTART", "20270303T1900"), "UNTIL=20270630", "UNTIL=20270630T215959Z"],
    [zurich("DTSTART", "20270303T1900"), "UNTIL=20270630T190000", "UNTIL=20270630T170000Z"],
    ["DTSTART;VALUE=DATE:20270303", "UNTIL=20270629T220000Z", "UNTIL=20270630"],
    ["DTSTART;VALUE=DATE:20270303", "UNTIL=20270629T235959Z", "UNTIL=20270629"],
    ["DTSTART;VALUE=DATE:20270303", "wkst=MO;byday=FR,WE;INTERVAL=1;X-NAME=1;", "BYDAY=WE,FR"],
  ])("after %s, %s becomes %s", (start, written, normal) => {
    expect(one(start, `RRULE:FREQ=WEEKLY;${written}`).recurrence).toEqual({ rule: `FREQ=WEEKLY;${normal}` });
  });

  test("dates, exceptions and changed occurrences join their series, in its zone, wherever they stand", () => {
    const { events } = parse(
      change("20270310T1900", "20270312T2100", "SEQUENCE:2", "LOCATION:Studio B"),
      change("20270310T1900", "20270311T1900", "SEQUENCE:1"),
      weekly("RRULE:FREQ=WEEKLY", "EXDATE:20270331T170000Z,20270324T180000Z", "RDATE;VALUE=DATE:20270306"),
      change("20270317T1900", "20270317T1900", "STATUS:CANCELLED"),
      change("20270407T1900", "20270407T1900", "CLASS:PRIVATE", "LOCATION:My flat"),
    );
    expect(events.map(({ recurrence }) => recurrence)).toEqual([
      {
        rule: "FREQ=WEEKLY",
        dates: ["2027-03-06T19:00"],
        exceptions: ["2027-03-24T19:00", "2027-03-31T19:00", "2027-04-07T19:00"],
        overrides: [
          { replaces: "2027-03-10T19:00", start: "2027-03-12T21:00", venue: "Studio B" },
          { replaces: "2027-03-17T19:00", start: "2027-03-17T19:00", state: "cancelled" },
        ],
      },
    ]);
  });

  test("changes whose series is not in the file are events of their own", () => {
    const { events } = parse(change("20270310T1900", "20270311T1900"), change("20270317T1900", "20270317T2000"));
    expect(events.map(({ uid, start }) => [uid, start])).toEqual([
      ["class#2027-03-10T19:00", "2027-03-11T19:00"],
      ["class#2027-03-17T19:00", "2027-03-17T20:00"],
    ]);
  });

  const fromThen = (to) => change("20270317T1900", to).replace("RECURRENCE-ID", "RECURRENCE-ID;RANGE=THISANDFUTURE");

  test("THISANDFUTURE cuts the series in two, and moves what is left of its count and exceptions", () => {
    const master = weekly("RRULE:FREQ=WEEKLY;BYDAY=WE;COUNT=6", zurich("EXDATE", "20270324T1900"));
    expect(parse(master, fromThen("20270318T2000")).events).toMatchObject([
      { start: "2027-03-03T19:00", recurrence: { rule: "FREQ=WEEKLY;BYDAY=WE;UNTIL=20270310T180000Z" } },
      {
        start: "2027-03-18T20:00",
        end: "2027-03-18T21:00",
        recurrence: { rule: "FREQ=WEEKLY;BYDAY=TH;UNTIL=20270408T180000Z", exceptions: ["2027-03-25T20:00"] },
      },
    ]);
  });

  test("what no rule describes after THISANDFUTURE is listed", () => {
    const { events } = parse(weekly("RRULE:FREQ=MONTHLY;BYDAY=1WE,3WE;COUNT=4"), fromThen("20270318T1900"));
    expect(events[1].recurrence).toEqual({ dates: ["2027-04-08T19:00", "2027-04-22T19:00"] });
  });

  test("the highest SEQUENCE wins, but different events that share a UID all stay", () => {
    const at = (day, sequence) => vevent("UID:same", "SUMMARY:Bal", `DTSTART:202703${day}`, `SEQUENCE:${sequence}`);
    const starts = (...parts) => parse(...parts).events.map(({ start }) => start);
    expect(starts(at(14, 2), at(13, 1))).toEqual(["2027-03-14"]);
    expect(starts(at(14, 0), at(13, 0))).toEqual(["2027-03-13", "2027-03-14"]);
  });
});

describe("what is said of an event", () => {
  test("text is plain and short, and a link is a web address without tracking", () => {
    const event = one(
      "DTSTART:20270314",
      "LOCATION:Salle du Lac\\, Nyon",
      `DESCRIPTION:<p>Rock &amp\\; swing</p><style>p{}</style>\\nÉcrire à <bal@school.example>\r\n  ${"x".repeat(900)}`,
      "URL:https://school.example/bal?id=3&utm_source=ical",
      "STATUS:CANCELLED",
    );
    expect(event).toMatchObject({
      venue: "Salle du Lac, Nyon",
      url: "https://school.example/bal?id=3",
      state: "cancelled",
    });
    expect(event.description).toMatch(/^Rock & swing Écrire à <bal@school.example> x+…$/);
    expect(event.description).toHaveLength(400);
    expect(one("DTSTART:20270314", "URL:javascript:alert(1)").url).toBeUndefined();
  });

  test("a private event is counted and not named", () => {
    expect(parse(vevent("SUMMARY:Dentist", "DTSTART:20270314", "CLASS:PRIVATE"))).toEqual({
      events: [],
      unreadable: [],
      notes: ["left out 1 event marked private"],
    });
  });
});

describe("damaged files", () => {
  const good = vevent("SUMMARY:Bal", "DTSTART:20270314", "a description that was not folded");

  test.each([
    [["DTSTART:20270230"], '"20270230" is not a date'],
    [[], "it has no DTSTART"],
    [["DTSTART:20270314", "RRULE:FREQ=SECONDLY"], "more than 24 starts a day"],
    [["DTSTART:20270314", "RRULE:FREQ=WEEKLY;BYDAY=XX"], "BYDAY"],
    [['DTSTART;TZID="Europe/Zurich:20270314T200000'], "DTSTART line is malformed"],
  ])("an event with %j is a note, and the others stay", (lines, cause) => {
    const { events, notes } = parse(vevent("SUMMARY:Odd", ...lines), good);
    expect(events.map(({ title }) => title)).toEqual(["Bal"]);
    expect(notes).toEqual([expect.stringContaining(cause)]);
  });

  test("a calendar of bad events only is a problem, and an empty one is empty", () => {
    expect(parse(vevent("SUMMARY:Odd")).problem).toContain("no event of the calendar can be read");
    expect(parse()).toEqual({ events: [], unreadable: [], notes: [] });
  });

  test("a file cut anywhere is a problem, never a shorter list", () => {
    const text = calendar(good, weekly("RRULE:FREQ=WEEKLY")).trimEnd();
    for (let length = 0; length < text.length; length++) {
      expect(parseCalendar(text.slice(0, length), "UTC")).toHaveProperty("problem");
    }
  });

  test("no damage makes it throw or give an invalid event", () => {
    const text = calendar(good, weekly("RRULE:FREQ=WEEKLY;COUNT=9"), change("20270310T1900", "20270311T1900"));
    const damage = fc.tuple(fc.nat(text.length), fc.nat(3), fc.stringMatching(/^[\d:;=,"TZ\n-]{0,3}$/));
    const check = ([at, length, put]) => {
      const result = parseCalendar(text.slice(0, at) + put + text.slice(at + length), "Europe/Zurich");
      for (const event of result.events ?? []) parsedEventSchema.parse(event);
    };
    fc.assert(fc.property(damage, check), { seed: 4, numRuns: 500 });
  });
});

test("order, DTSTAMP, line ends, folding and regenerated UIDs change nothing", () => {
  const parts = (uuid) => [
    weekly("RRULE:FREQ=WEEKLY"),
    change("20270310T1900", "20270311T1900"),
    change("20270317T1900", "20270318T1900"),
    vevent(`UID:${uuid}`, "SUMMARY:Bal", "DTSTART:20270314"),
    vevent("SUMMARY:Apéro", "DTSTART:20270314"),
  ];
  const expected = parse(...parts("0b1f6c1e-5c0d-4b7e-9a55-3a6f0e1d2c4b"));
  const saves = fc.tuple(
    fc.uuid(),
    fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 5 }),
    fc.constantFrom("\n", "\r\n", "\r"),
  );
  const check = ([uuid, order, lineEnd]) => {
    const text = calendar(...order.map((index) => parts(uuid)[index]))
      .replaceAll("SUMMARY:", `DTSTAMP:2027010${order[0] + 1}T000000Z\r\nSUMM\r\n ARY:`)
      .replaceAll("\r\n", lineEnd);
    expect(parseCalendar(`\ufeff${text}`, "Europe/Zurich")).toEqual(expected);
  };
  fc.assert(fc.property(saves, check), { seed: 4, numRuns: 50 });
});

test("a random UID is kept when the feed shows that it stores its events", () => {
  const uid = "0b1f6c1e-5c0d-4b7e-9a55-3a6f0e1d2c4b";
  expect(one(`UID:${uid}`, "DTSTART:20270314", "CREATED:20260101T000000Z").uid).toBe(uid);
});
