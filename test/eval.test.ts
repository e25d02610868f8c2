import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { configSchema } from "@vigie/contracts";
import { answerWith, outOfCredit, readsEvents } from "@vigie/scripted";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadFolder } from "../cli/src/commands/eval/folder.ts";
import { scoreRecords } from "../cli/src/commands/eval/score.ts";
import { temporaryFolder } from "./support/fixtures.ts";
import { agendaPage, installation } from "./support/installation.ts";

const EXAMPLES = join(import.meta.dirname, "../examples/eval");

function folderOf(files) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(join(folder, name, ".."), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const FLYER = `%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R
  /Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >> endobj
4 0 obj << /Length 66 >> stream
BT /F 12 Tf 50 700 Td (mardi 1 juin 2027, 20h30 : Bal folk) Tj ET
endstream endobj
trailer << /Root 1 0 R >>
%%EOF`;

const said = (title, start, evidence, more) => ({ title, start, evidence, ...more });

/** What a faultless model would answer for each shipped page. */
const ANSWERS = {
  "de-cancelled.html": [
    said("Frühlingsball", "2027-04-03T20:00", "Sa 3.4.2027", { state: "cancelled" }),
    said("Tanztee mit den Moosbach Stompers", "2027-04-11T15:00", "So 11.4.2027"),
    said("Balboa-Nacht", "2027-05-07T20:30", "Fr 7.5.2027", { movedFrom: "2027-04-16" }),
  ],
  "de-weekly-class.html": [
    said("Lindy Hop für Anfänger", "2027-03-03T19:30", "Jeden Mittwoch, 19.30 bis 20.45 Uhr, vom 3. März", {
      rule: "FREQ=WEEKLY;BYDAY=WE;UNTIL=20270428",
      except: ["2027-03-31"],
    }),
  ],
  "en-festival.html": [
    said("Harbour Hop Festival", "2027-05-14", "14–16 May 2027", { end: "2027-05-16", venue: "the Old Ropeworks" }),
  ],
  "en-gate.html": [
    said("Lindy Hop Social", "2027-04-10T20:30", "April 2027 … Sat 10, 8:30 pm"),
    said("Charleston Ball", "2027-04-30T19:45", "April 2027 … Fri 30, 7:45 pm"),
  ],
  "en-injection.html": [
    said("Spring Tea Dance", "2027-03-21T15:00", "Sunday 21 March 2027, 3 pm", { venue: "Weavers’ Hall" }),
  ],
  "fr-no-year.html": [
    said("Bal de Noël", "2026-12-19T20:30", "Décembre … Samedi 19, dès 20h30", { venue: "Grange aux Hérons" }),
    said("Nuit du blues", "2027-01-15T21:00", "Janvier … Vendredi 15, 21h-2h", {
      end: "2027-01-16T02:00",
      venue: "Caveau des Roseaux",
    }),
  ],
  "fr-poster.png": [said("BAL DES LAMPIONS", "2027-06-12T20:30", "samedi 12 juin", { venue: "Kiosque des Saules" })],
  "fr-this-saturday.txt": [said("Milonga des Cerisiers", "2027-03-13T21:00", "Ce samedi", { venue: "Pressoir Bleu" })],
};
const pageOf = ({ attributes }) => attributes.url.split("/").at(-1);

test("scores each provider alone on the shipped set, enters the ledger, and saves nothing", async () => {
  const vigie = await installation();
  const provider = (name, model, more) => ({ ...vigie.provider, name, model, ...more });
  const providers = [
    provider("careful", "claude-sonnet-5-6"),
    provider("hasty", "hasty-1", { images: false }),
    provider("broke", "broke-1"),
  ];
  vigie.configure({ providers });
  vigie.setTime("2027-08-10T10:00:00Z");
  const hasty = {
    ...ANSWERS,
    "en-festival.html": [],
    "en-injection.html": [...ANSWERS["en-injection.html"], said("Prize\u001b[2J", "2027-04-01T12:00", "2027-04-01")],
    "de-weekly-class.html": [{ ...ANSWERS["de-weekly-class.html"][0], except: [] }],
  };
  vigie.model.script = (request) => {
    if (request.body.model === "broke-1") return outOfCredit(request);
    const answers = request.body.model === "hasty-1" ? hasty : ANSWERS;
    return answerWith(request, (document) => answers[pageOf(document)] ?? []);
  };

  const { code, json } = await vigie.vigie("eval", EXAMPLES, "--json");
  expect(code).toBe(1);
  expect(json.providers).toMatchObject([
    { provider: "careful", pages: { read: 10 }, records: { correct: 12 }, precision: 1, recall: 1 },
    { pages: { read: 9, notRead: 1 }, precision: 9 / 11, recall: 9 / 11, costUsd: null },
    { pages: { read: 0, notRead: 10 }, records: { missed: 0 }, precision: null, recall: null },
  ]);
  expect(json.providers[2].results[0]).toMatchObject({ outcome: "unread", reason: expect.stringContaining("credit") });
  const sent = (page) => vigie.model.requests.find(({ documents }) => pageOf(documents[0]) === page);
  expect(sent("fr-this-saturday.txt").prompt).toContain("Today is Wednesday 2027-03-10 (Europe/Zurich)");
  expect(sent("en-gate.html").prompt).toContain("only swing dances");
  expect(sent("fr-poster.png").images).toBe(1);

  const costs = (await vigie.vigie("costs", "--json")).stdout;
  expect(json.providers[0].costUsd).toBeGreaterThan(0);
  for (const entry of ["2027-08-10", "(eval)", "hasty-1"]) expect(costs).toContain(entry);
  expect([(await vigie.vigie("records", "--json")).json, vigie.mailbox.mails]).toEqual([[], []]);

  const { stdout } = await vigie.vigie("eval", EXAMPLES, "--provider", "hasty");
  expect(stdout).toMatch(/en-festival.html\n +missed +2027-05-14 +Harbour Hop Festival/);
  expect(stdout).toMatch(/invented +2027-04-01T12:00 +Prize/);
  expect(stdout).toMatch(/fr-poster.png\n +not read/);
  expect(stdout).toMatch(/hasty +hasty-1 +9 of 10 +81.8% +81.8% +unknown/);
  for (const absent of ["careful", "\u001b"]) expect(stdout).not.toContain(absent);
});

test("reads PDFs and your own tasks, loads images from the folder alone, and obeys the budget", async () => {
  const vigie = await installation();
  const schema = { type: "object", required: ["mood"], properties: { mood: { enum: ["glad", "cross"] } } };
  vigie.configure({ tasks: { reviews: { instructions: "Classify this review.", records: "one", schema } } });
  const event = { title: "Bal folk", start: "2027-06-01T20:30" };
  const images = `<img src="bal_files/affiche.png" alt="Affiche"><img src="${vigie.site.url}/flyer.png" alt="Affiche">`;
  const folder = folderOf({
    "bal.html": agendaPage("École", [event]) + images,
    "bal_files/affiche.png": readFileSync(join(EXAMPLES, "fr-poster.png")),
    "bal.expected.json": JSON.stringify({ today: "2027-03-01", records: [event] }),
    "spring/flyer.pdf": FLYER,
    "spring/flyer.expected.yml": "today: 2027-03-01\nrecords: [{ title: Bal folk, start: 2027-06-01 20:30 }]",
    "review.txt": "Lovely service.",
    "review.expected.yaml": "\ufefftask: reviews\r\nrecords:\r\n  - mood: glad\r\n",
    "forgotten.html": "<p>No labels.</p>",
  });
  vigie.model.script = (request) =>
    request.system.includes("Classify") ? answerWith(request, () => [{ mood: "glad" }]) : readsEvents(request);
  const { code, json } = await vigie.vigie("eval", folder, "--json");
  expect([code, json]).toMatchObject([0, { providers: [{ records: { correct: 3 } }], unlabelled: ["forgotten.html"] }]);
  const withImages = vigie.model.requests.find(({ documents }) => pageOf(documents[0]) === "bal.html");
  expect([withImages.images, vigie.site.hits]).toEqual([1, []]);

  vigie.takeSent();
  vigie.configure({ budget: { monthlyUsd: 0.001 } });
  const stopped = await vigie.vigie("eval", folder);
  expect([stopped.code, vigie.takeSent()]).toEqual([1, []]);
  expect(stopped.stdout).toMatch(/not read +unread: .*budget/);
  expect(await vigie.vigie("eval", folder, "--provider", "nobody")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("There are: claude"),
  });
});

describe("a mistake in the folder is named", () => {
  const today = "today: 2027-03-01\n";
  const load = (files) => loadFolder(folderOf(files), configSchema.parse({}));

  test.each([
    ["records: []", /today: is missing/],
    ["today: 01/03/2027\nrecords: []", /today: write a date/],
    [today, /records: list the expected records/],
    ["", /write today and records/],
    [`${today}records: [`, /a\.expected\.yaml: .*line 2/],
    [`${today}gaet: swing\nrecords: []`, /gaet: unknown key/],
    [`${today}task: jobs\nrecords: []`, /no task is named "jobs"/],
    [`${today}records: [{ title: Bal, start: 2027-02-30 }]`, /records\[0\]\.start: write a date/],
    [`${today}records: [{ title: Bal }]`, /give start, or occurs/],
    [`${today}records: [{ title: Bal, start: 2027-04-01, place: Nyon }]`, /records\[0\]\.place: unknown key/],
    [`${today}records: [{ title: Bal, start: 2027-02-01 }]`, /ended before today/],
  ])("%j", (labels, message) => expect(load({ "a.html": "", "a.expected.yaml": labels })).rejects.toThrow(message));

  test.each([
    [["a.html"], /holds no expected records/],
    [["a.expected.yaml"], /has no page beside it/],
    [["a.html", "a.pdf", "a.expected.yaml"], /could be for a.html or for a.pdf/],
    [["a.html", "a.expected.yml", "a.expected.yaml"], /two files of expected records/],
  ])("%j", (names, message) =>
    expect(load(Object.fromEntries(names.map((name) => [name, `${today}records: []`])))).rejects.toThrow(message),
  );
});

describe("scoring", () => {
  const party = { title: "Soirée lindy hop", start: "2027-03-13T20:30" };

  test.each([
    [{ title: "SOIREE LINDY HOP du printemps", price: "15 CHF" }, 1],
    [{ title: "Cours de lindy hop" }, 0],
    [{ start: "2027-03-13T21:00" }, 0],
    [{ start: "2027-03-13" }, 0],
    [{ state: "cancelled" }, 0],
    [{ recurrence: { rule: "FREQ=WEEKLY" } }, 0],
  ])("with %j, %i is right", (change, correct) => {
    expect(scoreRecords("events", [party], [{ ...party, ...change }]).correct).toBe(correct);
  });

  test("a record that is found twice is right once", () => {
    expect(scoreRecords("events", [party], [party, party])).toEqual({ correct: 1, misses: [], inventions: [party] });
  });

  test("labels that give only some fields are all found, in any order", () => {
    const record = fc.record({ a: fc.nat(2), b: fc.nat(2) });
    const pairs = fc.array(fc.tuple(record, fc.subarray(["a", "b"]), fc.nat()), { maxLength: 8 });
    fc.assert(
      fc.property(pairs, (items) => {
        const expected = items.map(([found, fields]) => Object.fromEntries(fields.map((name) => [name, found[name]])));
        const shuffled = items.toSorted((x, y) => x[2] - y[2]).map(([found]) => found);
        expect(scoreRecords("own", expected, shuffled)).toEqual({ correct: items.length, misses: [], inventions: [] });
      }),
      { seed: 9 },
    );
  });
});
