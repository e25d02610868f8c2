import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agendaPage, installation } from "./support/installation.ts";

async function owner() {
  const vigie = await installation();
  const load = (name, content, ...options) => {
    writeFileSync(join(vigie.folder, name), content);
    return vigie.vigie("import", name, ...options);
  };
  return { vigie, load, records: async () => (await vigie.vigie("records", "--json")).json };
}

test("a spreadsheet is imported once its dates are settled, and the first run does not queue its events", async () => {
  const { vigie, load, records } = await owner();
  const csv =
    "ID;Titre;Date;Heure;Lieu\r\nbal-1;Bal du printemps;03/04/2027;20h30;La Grange\r\nbal-2;;10/04/2027;;\r\n";

  const refused = await load("agenda.csv", csv);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/line 2.*--dates dmy/) });
  const dry = await load("agenda.csv", csv, "--dates", "dmy", "--dry-run");
  expect(dry.stdout).toMatch(/2027-04-03T20:30 +Europe\/Zurich +Bal du printemps/);

  const first = await load("agenda.csv", csv, "--dates", "dmy");
  expect(first).toMatchObject({ code: 1, stderr: "agenda.csv, line 3: it has no title\n" });
  expect(first.stdout).toContain("1 event created, 0 updated, 0 unchanged.");

  vigie.site.pages.set("/", agendaPage("Agenda", [{ title: "Bal du printemps", start: "2027-04-03T20:30" }]));
  vigie.configure({ sources: [`${vigie.site.url}/`] });
  expect(await vigie.run()).toMatchObject({ results: [{ outcome: "read", found: 1 }], records: { created: 0 } });
  expect(await records()).toMatchObject([{ id: "bal-1", status: "published", data: { venue: "La Grange" } }]);
});

test("a calendar imports once, and its exports give another installation the same records", async () => {
  const { vigie, load, records } = await owner();
  const ics = `BEGIN:VCALENDAR
BEGIN:VEVENT\nUID:class@school.example\nSUMMARY:=Lindy\\; hop\nDTSTART;TZID=Europe/London:20270303T190000\nDURATION:PT1H
RRULE:FREQ=WEEKLY;COUNT=5\nEXDATE:20270310T190000Z\nURL:https://school.example/lindy\nEND:VEVENT
BEGIN:VEVENT\nUID:camp\nSUMMARY:Camp d'été\nDTSTART:20270710\nDTEND:20270713\nSTATUS:CANCELLED\nEND:VEVENT
END:VCALENDAR`;
  expect((await load("old.ics", ics, "--json")).json).toMatchObject({ created: 2, badRows: [] });
  expect((await load("old.ics", ics, "--json")).json).toMatchObject({ created: 0, updated: 0, unchanged: 2 });
  await vigie.vigie("reject", "camp");

  const essentials = (list) => list.map(({ id, status, data }) => ({ id, status, data }));
  const original = await records();
  expect(original.map(({ status }) => status).sort()).toEqual(["published", "rejected"]);
  const exports = { "all.json": JSON.stringify(original), "all.csv": (await vigie.vigie("records", "--csv")).stdout };
  for (const [name, content] of Object.entries(exports)) {
    const other = await owner();
    expect((await other.load(name, content)).code).toBe(0);
    expect(essentials(await other.records())).toEqual(essentials(original));
  }
});
