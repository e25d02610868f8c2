import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { halve, splitText } from "../src/model/parts.ts";
import { countReads } from "../src/sections/counters.ts";
import { mergeRecords, planSections } from "../src/sections/plan-sections.ts";
import { LAYOUTS, pageText, read } from "./layouts.ts";

const fetch = { time: new Date("2027-03-05T10:00:00Z"), timezone: "Europe/Zurich" };
const snapshot = (text, images = []) => ({ text, images: images.map((hash) => ({ hash })) });
const changeOf = (before, after, more = {}) => ({
  before: snapshot(before),
  records: read(before),
  after: snapshot(after),
  counters: {},
  fetch,
  ...more,
});
const sorted = (records) =>
  [...new Set(records.map((record) => JSON.stringify(record, Object.keys(record).sort())))].sort();

/** What the extractor does with a plan, with the reader for a model. */
function recordsAfter(change) {
  const plan = planSections(change);
  if (plan.read === "whole") return read(change.after.text);
  if (plan.read === "nothing") return plan.keep;
  return mergeRecords(plan.keep, read(plan.text));
}

const NAMES = [
  "folk",
  "swing",
  "tango",
  "masqué",
  "musette",
  "salsa",
  "rock",
  "blues",
  "latino",
  "valse",
  "polka",
  "java",
];
const sample = (count) =>
  NAMES.slice(0, count).map((name, index) => ({
    title: `Bal ${name}`,
    day: 1 + index,
    month: index % 3,
    hour: 20,
    venue: `Salle ${name}`,
    town: index < 3 ? "Nyon" : "Morges",
  }));

const anEvent = fc.record({
  title: fc.constantFrom(...NAMES).map((name) => `Bal ${name}`),
  day: fc.constantFrom(1, 2, 11, 12, 21),
  month: fc.nat(2),
  hour: fc.constantFrom(18, 20),
  venue: fc.constantFrom("Le Hangar", "Les Halles", "La Grange"),
  town: fc.constantFrom("Nyon", "Morges"),
  cancelled: fc.constantFrom(false, false, false, true),
});
const anEdit = fc.record({
  kind: fc.constantFrom(
    "add",
    "add",
    "remove",
    "move",
    "swap venues",
    "title",
    "day",
    "month",
    "hour",
    "venue",
    "town",
    "cancelled",
    "price",
    "news",
    "foot",
  ),
  at: fc.nat(),
  to: fc.nat(),
  event: anEvent,
});

function edited(page, { kind, at, to, event }) {
  const events = page.events.map((old) => ({ ...old }));
  const [one, other] = [events[at % events.length], events[to % events.length]];
  if (kind === "price") return { ...page, price: 10 + (at % 3) };
  if (kind === "news")
    return { ...page, news: ["Tout est annulé cette saison.", "Bonne année.", "Rentrée le 3 mai."][at % 3] };
  if (kind === "foot") return { ...page, foot: `Visiteurs : ${at}` };
  if (kind === "add" || !one) events.splice(at % (events.length + 1), 0, event);
  else if (kind === "remove") events.splice(at % events.length, 1);
  else if (kind === "move") events.splice(to % events.length, 0, ...events.splice(at % events.length, 1));
  else if (kind === "swap venues") [one.venue, other.venue] = [other.venue, one.venue];
  else one[kind] = kind === "cancelled" ? !one.cancelled : event[kind];
  return { ...page, events };
}

const isDistinct = ({ events }) =>
  new Set(events.map(({ title, day, month, hour }) => [title, day, month, hour].join())).size === events.length;

describe.each(Object.keys(LAYOUTS))("a page laid out as %s", (layout) => {
  test("has, after any edits, the records of a whole reading", () => {
    const days = fc.array(fc.array(anEdit, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 4 });
    const property = fc.property(fc.array(anEvent, { maxLength: 10 }), days, (events, edits) => {
      let page = { events };
      let records = read(pageText(layout, page));
      for (const ofDay of edits) {
        const next = ofDay.reduce(edited, page);
        fc.pre(isDistinct(page) && isDistinct(next));
        records = recordsAfter(changeOf(pageText(layout, page), pageText(layout, next), { records }));
        page = next;
        expect(sorted(records)).toEqual(sorted(read(pageText(layout, page))));
      }
    });
    fc.assert(property, { seed: 7, numRuns: 120 });
  });

  const events = sample(8);
  const planFor = (after) => planSections(changeOf(pageText(layout, { events }), pageText(layout, { events: after })));

  // Where nothing in the text shows where an entry ends, its neighbours are read with it.
  if (["loose paragraphs", "town labels"].includes(layout)) return;

  test("sends a new entry without the others", () => {
    const plan = planFor([...events.slice(0, 4), { ...events[4], title: "Bal neuf", day: 28 }, ...events.slice(4)]);
    expect(plan.text).toContain("Bal neuf");
    expect(plan.text).toContain("Entrée : 15 francs.");
    expect(events.filter(({ title }) => plan.text.includes(title))).toEqual([]);
  });

  test("drops a removed entry, and takes a reordering, with no call", () => {
    const removal = planFor(events.toSpliced(4, 1));
    expect(removal).toMatchObject({ read: "nothing", why: "removed" });
    expect(removal.keep).toHaveLength(7);
    expect(planFor(events.toReversed())).toMatchObject({ read: "nothing", why: "reordered" });
  });
});

describe("what governs other sections", () => {
  const page = pageText("month headings", { events: sample(9) });

  test("a changed heading sends all that is under it, and no more", () => {
    const { text } = planSections(changeOf(page, page.replace("### avril 2027", "### avril 2028")));
    expect(
      sample(9)
        .filter(({ title }) => text.includes(title))
        .map(({ month }) => month),
    ).toEqual([1, 1, 1]);
  });

  test("a notice of cancellation anywhere, or a change to most of the page, sends it whole", () => {
    expect(planSections(changeOf(page, `${page}\n\nPas de cours le 24 mars.`))).toEqual({ read: "whole" });
    expect(planSections(changeOf(page, page.replaceAll("beaucoup", "souvent")))).toEqual({ read: "whole" });
  });

  test.each([
    ["Pas de lindy hop le 24 mars.", "whole"],
    ["Fermeture du 1 au 7 avril.", "whole"],
    ["Kein Training am 24. März.", "whole"],
    [
      "28 mai 2027, 20h : Bal neuf, Salle. Concert exceptionnel jusqu'à la fermeture, pas de partenaire requis",
      "sections",
    ],
  ])("%s is read as: %s", (text, read) => {
    const list = pageText("list", { events: sample(9) });
    expect(planSections(changeOf(list, list.replace("\n\n## Nouvelles", `\n\n${text}\n\n## Nouvelles`))).read).toBe(
      read,
    );
  });

  test("a replaced poster sends the page whole, while a new entry brings only its own image", () => {
    const withImages = (after, images) =>
      changeOf(page, after, { before: snapshot(page, ["a"]), after: snapshot(after, images) });
    expect(planSections(withImages(page, ["b"]))).toEqual({ read: "whole" });
    const more = pageText("month headings", { events: sample(10) });
    expect(planSections(withImages(more, ["a", "b"]))).toMatchObject({ read: "sections", images: [{ hash: "b" }] });
  });
});

describe("what bears on an entry from outside it", () => {
  const events = sample(6);
  const list = (more) => pageText("list", { events, ...more });

  test.each(["Le Bal tango commencera à 21h.", "Le Bal tango du 3 mai commencera à 21h."])(
    "a remark that names it has it read again: %s",
    (news) => {
      const { keep, text } = planSections(changeOf(list(), list({ news })));
      expect(keep.map(({ title }) => title)).toEqual(events.toSpliced(2, 1).map(({ title }) => title));
      expect(text).toContain("Salle tango");
    },
  );

  test("a price that stands far from the list is sent with a new entry, and read again when it changes", () => {
    const before = list({ news: "Le vestiaire coûte deux francs." });
    const records = read(before).map((record) => ({ ...record, price: "deux francs" }));
    const longer = list({ news: "Le vestiaire coûte deux francs.", events: sample(7) });
    expect(planSections(changeOf(before, longer, { records })).text).toContain("deux francs");
    const dearer = list({ news: "Le vestiaire coûte trois francs, et non plus deux francs." });
    expect(planSections(changeOf(before, dearer, { records })).keep).toEqual([]);
  });

  const cards = pageText("cards", { events });
  const over = (page, title, line) => page.replace(`\n\n### ${title}`, `${line}\n\n### ${title}`);

  test.each(["\nAnnulé", "\n\n### Annulé"])("a second badge %j over a heading sends the page whole", (badge) => {
    const before = over(cards, "Bal swing", badge);
    expect(planSections(changeOf(before, over(before, "Bal musette", badge)))).toEqual({ read: "whole" });
  });

  test("a page whose entries begin over their headings is read whole", () => {
    const records = read(cards).map((record) =>
      record.title === "Bal musette" ? { ...record, town: "Nyon" } : record,
    );
    const [before, after] = ["\nNyon", "\nMorges"].map((town) => `${over(cards, "Bal musette", town)} Nyon`);
    expect(planSections(changeOf(before, after, { records }))).toEqual({ read: "whole" });
  });
});

describe("a line whose digits change", () => {
  const withLine = (foot) => pageText("list", { events: sample(4), foot });
  /** Whether the last of these lines is read, when a model read each of the others. */
  function lastIsRead(texts, page = withLine) {
    const pages = texts.map(page);
    let counters = {};
    for (let day = 1; day < pages.length - 1; day++) {
      counters = countReads(counters, { before: pages[day - 1], after: pages[day] }, read(pages[day]));
    }
    return planSections(changeOf(pages.at(-2), pages.at(-1), { counters })).read !== "nothing";
  }
  const series = (template, values) => values.map((value) => template.replace("#", value));

  test.each([
    ["Visiteurs : #", [997, 998, 999, "1 000"], false],
    ["Visiteurs : #", [997, 998, 999], true],
    ["Mis à jour le #.03.2027", ["02", "03", "04", "05"], false],
    ["Mis à jour le # mars 2027", [2, 3, 4, 5], false],
    ["Il est #", ["10:31", "10:42", "10:53", "11:01"], false],
    ["Prochain bal le #.03.2027", ["02", "03", "04", "20"], true],
    ["Prochain bal le # mars", [2, 3, 4, 20], true],
    ["Prochain bal samedi #", [2, 3, 4, 20], true],
    ["Ouverture à #h", [17, 18, 19, 20], true],
    ["Visiteurs : #", [1, 2, 3, "4 et un bal"], true],
  ])("%s with %j: read is %s", (template, values, expected) => {
    expect(lastIsRead(series(template, values))).toBe(expected);
  });

  test("is always read when a record takes its price from it", () => {
    expect(lastIsRead([11, 12, 13, 14, 15], (price) => pageText("list", { events: sample(4), price }))).toBe(true);
  });
});

describe("a long page", () => {
  test.each(Object.keys(LAYOUTS).filter((layout) => layout !== "town labels"))(
    "laid out as %s loses no entry between its parts",
    (layout) => {
      const events = Array.from({ length: 300 }, (_, index) => ({ ...sample(12)[index % 12], title: `Bal ${index}` }));
      const text = pageText(layout, { events });
      const parts = splitText(text, 700);
      const found = new Set(parts.flatMap(read).map(({ title, start, venue }) => [title, start, venue].join()));
      expect(parts.length).toBeGreaterThan(3);
      expect(read(text).filter(({ title, start, venue }) => !found.has([title, start, venue].join()))).toEqual([]);
    },
  );

  test("can be halved a finite number of times, and keeps every word", () => {
    const leaves = (document) => (halve(document).length > 0 ? halve(document).flatMap(leaves) : [document.text]);
    const words = fc.array(
      fc.tuple(fc.stringMatching(/^[a-z]{1,9}$/), fc.constantFrom(" ", " ", "\n", "\n\n", "\n\n## ")),
      { maxLength: 400, size: "max" },
    );
    const property = fc.property(words, (pairs) => {
      const kept = new Set(
        leaves({ text: pairs.flat().join(""), images: [] })
          .join(" ")
          .split(/\s+/),
      );
      expect(pairs.filter(([word]) => !kept.has(word))).toEqual([]);
    });
    fc.assert(property, { seed: 7, numRuns: 50 });
  });
});
