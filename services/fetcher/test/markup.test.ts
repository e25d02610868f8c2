import { parseDocument } from "htmlparser2";
import { describe, expect, test } from "vitest";
import { survey } from "../src/html/survey.ts";
import { readCertainDate } from "../src/markup/read-date.ts";
import { markupText, readMarkup } from "../src/markup/read-markup.ts";

const read = (html) =>
  readMarkup(survey(parseDocument(html).children), { url: "https://school.example/agenda", zone: "Europe/Zurich" });
const block = (value) =>
  `<script type="application/ld+json">${typeof value === "string" ? value : JSON.stringify(value)}</script>`;
const bal = (more) => ({ "@type": "DanceEvent", name: "Bal swing", startDate: "2027-03-14T20:30:00+01:00", ...more });
const one = (more) => read(block(bal(more))).events[0];

describe("JSON-LD", () => {
  test("an event in a graph is read with the place that it refers to", () => {
    const event = bal({
      name: "Rock &#038; swing",
      location: { "@id": "#hall" },
      organizer: "École du Lac",
      offers: [{ price: "25.00", priceCurrency: "CHF" }, { price: 12.5 }],
      description: "&lt;p&gt;Avec orchestre&lt;/p&gt;\\n",
      url: "/bal?utm_medium=ld",
      eventStatus: "https://schema.org/EventPostponed",
      duration: "PT4H",
    });
    const hall = {
      "@id": "#hall",
      "@type": "Place",
      name: "La Grange",
      address: { streetAddress: "Rue Haute 2", addressLocality: "Nyon" },
    };
    expect(read(block({ "@graph": [{ itemListElement: [{ item: event }] }] }) + block(hall))).toEqual({
      kinds: ["json-ld"],
      notes: [],
      unreadable: [],
      events: [
        {
          title: "Rock & swing",
          start: "2027-03-14T20:30",
          end: "2027-03-15T00:30",
          timezone: "Europe/Zurich",
          venue: "La Grange",
          address: "Rue Haute 2",
          town: "Nyon",
          organiser: "École du Lac",
          price: "12.50–25 CHF",
          url: "https://school.example/bal",
          description: "Avec orchestre",
          state: "postponed",
        },
      ],
    });
  });

  test.each([
    [{ startDate: "2027-03-14T19:30:00.000Z" }, { start: "2027-03-14T20:30", timezone: "Europe/Zurich" }],
    [{ startDate: "2027-03-14T20:30-0400" }, { start: "2027-03-14T20:30", timezone: "Etc/GMT+4" }],
    [
      { startDate: "2027-03-14T00:00+01:00", endDate: "2027-03-15T23:59:59+01:00" },
      { start: "2027-03-14", end: "2027-03-15", allDay: true },
    ],
    [{ startDate: "2027-3-14T10-10-00-00" }, { start: "2027-03-14", allDay: true }],
  ])("%j", (written, expected) => {
    expect(one(written)).toMatchObject(expected);
  });

  test("a festival is one event, a series is its dates, and a broadcast is none", () => {
    const subEvent = [bal({ name: "Act one" }), bal({ name: "Act two" })];
    const titles = (value) => read(block(value)).events.map(({ title }) => title);
    expect(titles(bal({ "@type": "Festival", subEvent }))).toEqual(["Bal swing"]);
    expect(titles(bal({ "@type": "EventSeries", subEvent }))).toEqual(["Act one", "Act two"]);
    expect(titles({ "@type": "VideoObject", publication: bal({ "@type": "BroadcastEvent" }) })).toEqual([]);
  });

  test("a weekly schedule is a rule from its first matching day", () => {
    const eventSchedule = {
      repeatFrequency: "P1W",
      byDay: "https://schema.org/Wednesday",
      startDate: "2027-03-01",
      endDate: "2027-06-30",
      startTime: "19:00:00",
      endTime: "20:00",
      exceptDate: "2027-03-24",
    };
    expect(one({ eventSchedule })).toMatchObject({
      start: "2027-03-03T19:00",
      end: "2027-03-03T20:00",
      recurrence: { rule: "FREQ=WEEKLY;BYDAY=WE;UNTIL=20270630T215959Z", exceptions: ["2027-03-24"] },
    });
  });

  test("broken JSON is repaired, and what cannot be read is noted", () => {
    const { events, notes } = read(
      block(`{ "@type": "Event", "name": "Bal\nswing" "startDate": '2027-03-14', }`) +
        block('{ "startDate": : }}} ] {') +
        block(bal({ name: "Stage", startDate: "01/02/2027" })),
    );
    expect(events).toEqual([{ title: "Bal swing", start: "2027-03-14", allDay: true }]);
    expect(notes).toEqual([expect.stringContaining('"Stage" has no date'), expect.stringContaining("1 JSON-LD block")]);
  });
});

const microdata = (start) => `<li itemscope itemtype="https://schema.org/MusicEvent">
  <p itemprop="location" itemscope itemtype="https://schema.org/Place"><b itemprop="name">La Grange</b></p>
  <a itemprop="url" href="/bal"><h2 itemprop="name"> Bal swing </h2></a>
  <time itemprop="startDate" datetime="${start}">dimanche</time></li>`;

test("microdata keeps an event's name apart from its venue's", () => {
  expect(read(microdata("2027-03-14 20:30:00")).events).toEqual([
    {
      title: "Bal swing",
      start: "2027-03-14T20:30",
      timezone: "Europe/Zurich",
      venue: "La Grange",
      url: "https://school.example/bal",
    },
  ]);
});

test("an event in two kinds of markup is one, and two showings stay two", () => {
  const both = read(block(bal({ startDate: "2027-03-14" })) + microdata("2027-03-14T20:30"));
  expect(both.kinds).toEqual(["json-ld", "microdata"]);
  expect(both.events).toEqual(read(microdata("2027-03-14T20:30")).events);
  expect(read(microdata("2027-03-14T18:00") + microdata("2027-03-14T20:30")).events).toHaveLength(2);
});

test("a Wix list gives its dated events, with the page's link to each", () => {
  const config = {
    startDate: "2027-03-14T19:30:00.000Z",
    endDate: "2027-03-14T22:00:00.000Z",
    timeZoneId: "Europe/Paris",
  };
  const list = [
    { id: "e1", title: "Bal swing", slug: "bal", status: 3, scheduling: { config }, location: { name: "La Grange" } },
    { id: "e2", title: "Bientôt", scheduling: { config: { scheduleTbd: true } } },
  ];
  const data = { appsWarmupData: { app: { widget: { events: { events: list, hasMore: true } } } } };
  const { events, notes } = read(`<a href="/event-details/bal">Voir</a>
    <script type="application/json" id="wix-warmup-data">${JSON.stringify(data)}</script>`);
  expect(events).toEqual([
    {
      uid: "e1",
      title: "Bal swing",
      start: "2027-03-14T20:30",
      end: "2027-03-14T23:00",
      timezone: "Europe/Paris",
      venue: "La Grange",
      url: "https://school.example/event-details/bal",
      state: "cancelled",
    },
  ]);
  expect(notes).toEqual([expect.stringContaining("more events than the page embeds")]);
});

test("a Squarespace list gives the times of its export links", () => {
  const { events } = read(`<article class="eventlist-event eventlist-event--upcoming">
    <h1 class="eventlist-title"><a class="eventlist-title-link" href="/events/bal">Bal swing</a></h1>
    <li class="eventlist-meta-address">La Grange <a href="https://maps.example">(map)</a></li>
    <a class="eventlist-meta-export-google" href="https://calendar.example/event?text=Bal&amp;dates=20270314T193000Z/20270314T220000Z">Export</a>
    <div class="eventlist-excerpt"><p>Avec</p><p>orchestre</p></div></article>`);
  expect(events).toEqual([
    {
      title: "Bal swing",
      start: "2027-03-14T20:30",
      end: "2027-03-14T23:00",
      timezone: "Europe/Zurich",
      venue: "La Grange",
      url: "https://school.example/events/bal",
      description: "Avec orchestre",
    },
  ]);
});

describe("the text for the model", () => {
  const details = { location: "La Grange", url: "/bal-de-mars", description: "Avec orchestre" };
  const blocks = (more, visible) =>
    markupText([one({ ...details, ...more })], visible)
      .split("\n\n")
      .slice(1);

  test("an event that the page does not show is given in full", () => {
    expect(blocks({}, "Agenda")).toEqual([
      "2027-03-14 20:30 | Bal swing | La Grange | https://school.example/bal-de-mars\nAvec orchestre",
    ]);
  });

  test("of an event that it shows, only the date and what the page lacks", () => {
    expect(blocks({}, "BAL SWING, 14 mars à 20h30, la Grange")).toEqual(["2027-03-14 | Bal swing"]);
    expect(blocks({ eventStatus: "EventCancelled" }, "Bal swing, 14 mars")).toEqual([
      "2027-03-14 20:30 | Bal swing | cancelled | La Grange",
    ]);
  });

  test("a plug-in that changes how it writes dates changes nothing", () => {
    const visible = "Bal swing, 14 mars, 20:30";
    expect(blocks({ startDate: "2027-03-14", endDate: "2027-03-14" }, visible)).toEqual(
      blocks({ endDate: "2027-03-15T01:00" }, visible),
    );
  });

  test("no events, no text", () => {
    expect(markupText(read("<p>Agenda</p>").events, "Agenda")).toBe("");
  });
});

test.each([
  ["samedi 13 mars 2027 à 20h30", "2027-03-13T20:30"],
  ["mar. 1er juin 2027", "2027-06-01"],
  ["Mar 2, 2027 12:15 AM", "2027-03-02T00:15"],
  ["Mar. 2, 2027", "2027-03-02"],
  ["March 14th, 2027 at 8pm", "2027-03-14T20:00"],
  ["Mo., 1. März 2027, 20.30 Uhr", "2027-03-01T20:30"],
  ["14-Aug-27", "2027-08-14"],
  ["1.2.2027", "2027-02-01"],
  ["14/03/27 20:30", "2027-03-14T20:30"],
  ["2027-03-14T24:00", "2027-03-15T00:00"],
  ["01/02/2027", undefined],
  ["29 février 2027", undefined],
  ["14 mars", undefined],
])("%s is %s", (text, local) => {
  expect(readCertainDate(text)?.local).toBe(local);
});
