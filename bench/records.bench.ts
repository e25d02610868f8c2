// Saving a page, and the queries behind the web page, with few records stored and with many.
import { applyReadings, listRecords } from "@vigie/records";
import { addDays } from "@vigie/runtime";
import { writeEvent } from "@vigie/scripted";
import { readingOf, timezone } from "../packages/records/test/support.ts";
import { testStore } from "../test/support/fixtures.ts";

const now = new Date("2027-03-01T10:00:00Z");
const EVENTS_A_PAGE = 10;
const KINDS = ["Soirée swing", "Stage de balboa", "Cours de lindy hop", "Milonga", "Bal folk", "Pratique de blues"];
const name = (number) =>
  [...`${number * 7919}`].map((digit) => "ba ke di lo mu na pe ri so tu".split(" ")[digit]).join("");

/** Pages share kinds of event, dates and times, as real ones do, and each has its own venue and bands. */
function page(number, hour = 19) {
  const lines = Array.from({ length: EVENTS_A_PAGE }, (_, at) => {
    const event = number * EVENTS_A_PAGE + at;
    const start = `${addDays("2027-03-02", (event * 31) % 365)}T${hour + (event % 3)}:00`;
    return writeEvent({
      title: `${KINDS[event % KINDS.length]} avec ${name(event)}`,
      start,
      venue: `Salle ${name(number)}`,
    });
  });
  return readingOf(`# Agenda\n\n${lines.join("\n\n")}`, now, {
    source: `school-${number}`,
    autoPublish: number % 2 === 0,
  });
}

const save = (db, readings) => db.transaction().execute((trx) => applyReadings(trx, readings, { now }));
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function filled(kind, records) {
  const db = await testStore(kind);
  const pages = records / EVENTS_A_PAGE;
  let ms = 0;
  for (let done = 0; done < pages; done += 100) {
    const readings = Array.from({ length: 100 }, (_, at) => page(done + at));
    ms += await timed(() => save(db, readings));
  }
  return { db, msAPage: ms / pages };
}

export default async function ({ quick, figure, scoped }) {
  const many = quick ? 10_000 : 100_000;
  for (const kind of ["postgres", "pglite"]) {
    await scoped(async () => {
      const [small, large] = [await filled(kind, 1000), await filled(kind, many)];
      const stored = `${many.toLocaleString("en")} records`;
      figure(`${kind}: a new page of ${EVENTS_A_PAGE} events, saved in groups of 100`, large.msAPage, { unit: "ms" });
      for (const [what, hour] of [
        ["a new page", 19],
        ["a revised page", 18],
        ["an unchanged page", 18],
      ]) {
        const times = [[], []];
        // In turns, so that both stores meet the same load on the machine.
        for (let number = many; number < many + 30; number++) {
          const reading = page(number, hour);
          for (const [at, { db }] of [small, large].entries()) times[at].push(await timed(() => save(db, [reading])));
        }
        figure(`${kind}: saving ${what} with ${stored}`, median(times[1]), { unit: "ms" });
        figure(`${kind}: the same, against 1,000 records`, median(times[1]) / median(times[0]), {
          unit: "times",
          atMost: 2,
        });
      }
      const { db } = large;
      const queries = {
        "the review queue": () => listRecords(db, { now, timezone, needsReview: true }),
        "all records": () => listRecords(db, { now, timezone }),
        "a search": () => listRecords(db, { now, timezone, search: "balboa kedi" }),
      };
      for (const [what, query] of Object.entries(queries)) {
        const times = [];
        while (times.length < 7) times.push(await timed(query));
        figure(`${kind}: ${what} with ${stored}`, median(times), { unit: "ms" });
      }
    });
  }
}
