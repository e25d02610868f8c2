import { writeEvent } from "@vigie/scripted";
import { recordsSchema } from "@vigie/store";
import fc from "fast-check";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { calendar } from "./support.ts";

/** Real events that are easy to confuse, with the ways in which pages word them. */
const EVENTS = [
  {
    titles: ["Lindy hop niveau 1", "LINDY HOP – Niveau 1", "Cours de lindy hop niveau 1"],
    day: "04-10",
    times: ["19:00", "19:15"],
    venue: "Studio",
  },
  {
    titles: ["Lindy hop niveau 2", "Lindy Hop (niveau 2)", "Cours de lindy hop niveau 2"],
    day: "04-10",
    times: ["19:00", "20:15"],
    venue: "Studio",
  },
  {
    titles: ["Soirée swing", "Grande soirée swing", "Swing party"],
    day: "04-10",
    times: ["21:00", "21:30"],
    venue: "Casino",
  },
  {
    titles: ["Soirée swing", "Soirée swing de Pâques", "Soirée Swing !"],
    day: "04-17",
    times: ["21:00", "20:00"],
    venue: "Casino",
  },
];
const TABLES = recordsSchema.flatMap((statement) => /^create table (\w+)/.exec(statement)?.[1] ?? []);

const event = fc.nat(EVENTS.length - 1);
const source = fc.constantFrom("school", "town");
const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      kind: fc.constant("read"),
      source,
      shown: fc.array(fc.tuple(event, fc.nat(2)), { maxLength: 5, size: "max" }),
    }),
  },
  fc.record({ kind: fc.constant("redeliver"), source }),
  fc.record({ kind: fc.constant("retime"), event }),
  {
    weight: 3,
    arbitrary: fc.record({ kind: fc.constantFrom("approve", "reject", "edit", "dismiss", "reopen"), event }),
  },
  fc.record({ kind: fc.constant("undo") }),
);

test("any order of readings, rewordings and decisions gives no duplicate, no return of a rejected record and no lost edit", async () => {
  const { db, clock, read, list, decide, undo } = await calendar();
  const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 16 }), async (steps) => {
    await sql.raw(TABLES.map((table) => `delete from ${table};`).join("")).execute(db);
    clock.set("2027-03-01T10:00:00Z");
    const times = EVENTS.map(() => 0);
    const pages = { school: [], town: [] };
    /** What must hold of each event that a page has shown. */
    let expected = {};
    const ids = {};
    const decisions = [];
    const readPage = async (key) => {
      const wording = new Map(pages[key]);
      const lines = pages[key].map(([at]) => {
        const { titles, day, venue } = EVENTS[at];
        return writeEvent({
          title: titles[wording.get(at)],
          start: `2027-${day}T${EVENTS[at].times[times[at]]}`,
          venue,
        });
      });
      await read(lines.join("\n"), { source: key });
      for (const at of wording.keys()) expected[at] ??= { status: "pending" };
    };
    const eventOf = ({ evidence: [{ quote, excerpt }] }) => {
      const line = excerpt[excerpt.findIndex(({ marked }) => marked) + 1].text.split("\n")[0];
      return quote.includes("17 avril") ? 3 : Number(/niveau (\d)/i.exec(line)?.[1] ?? 3) - 1;
    };

    for (const [number, { kind, source, shown, event }] of steps.entries()) {
      clock.advance({ hours: 20 });
      if (source) {
        pages[source] = shown ?? pages[source];
        await readPage(source);
      } else if (kind === "retime") {
        // Pages that first show an event at different times are only suggested as one, so both show it here.
        if (!Object.values(pages).every((page) => page.some(([at]) => at === event))) continue;
        times[event] = 1 - times[event];
        for (const key of Object.keys(pages)) await readPage(key);
      } else if (kind === "undo") {
        const last = decisions.pop();
        if (!last) continue;
        expect((await undo(last.decided)).refused).toEqual([]);
        expected = { ...expected, [last.event]: last.before };
      } else if (ids[event]) {
        const edits = { title: `Edit ${number}`, start: `2027-05-01T10:${10 + number}` };
        const decided = await decide({ id: ids[event], action: kind, changes: edits });
        if (decided.decisionId) decisions.push({ decided, event, before: expected[event] });
        const status = { approve: "published", reject: "rejected", reopen: "pending" }[kind];
        expected[event] = { ...expected[event], ...(status && { status }), ...(kind === "edit" && { data: edits }) };
      }
      const records = await list();
      expect(records.map(eventOf).sort().map(String)).toEqual(Object.keys(expected));
      for (const record of records) {
        ids[eventOf(record)] ??= record.id;
        expect(record).toMatchObject({ id: ids[eventOf(record)], ...expected[eventOf(record)] });
      }
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 30 });
}, 120_000);
