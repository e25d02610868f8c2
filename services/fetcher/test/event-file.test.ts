import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../../../test/support/fixtures.ts";
import { readEventFile } from "../src/files/import/read-event-file.ts";

function read(content, { name = "agenda.csv", ...options } = {}) {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, content);
  return readEventFile(path, {
    zone: "Europe/Zurich",
    fields: {},
    encodingOption: "--encoding",
    ...options,
  });
}

const bal = {
  title: "Bal",
  start: "2027-03-14T21:00",
  end: "2027-03-15T02:00",
  timezone: "Europe/Zurich",
  venue: "La Grange",
};

test.each([
  ["a.csv", "title,start,end,venue\nBal,2027-03-14T20:00:00Z,2027-03-15T02:00+01:00,La Grange"],
  [
    "a.csv",
    "Subject,Start Date,Start Time,End Date,End Time,All Day Event,Location\nBal,3/14/2027,9:00 PM,3/15/2027,2:00:00 AM,False,La Grange",
  ],
  ["a.csv", "Agenda 2027;;;\n\nTitre;Date;Horaire;Lieu\nBal;dimanche 14 mars 2027;21h-2h;La Grange"],
  ["a.csv", "Datum;Beginn;Ende;Veranstaltung;Ort\n14.03.2027 00:00;21.00 Uhr;02:00;Bal;La Grange"],
  ["a.csv", "Event Name,Event Start Date,Venue\nBal,2027-03-14 21:00-02:00 h,La Grange"],
  [
    "a.json",
    JSON.stringify({
      events: [{ name: "Bal", startDate: "2027-03-14 21:00", endTime: "02:00", location: "La Grange" }],
    }),
  ],
  ["a.json", JSON.stringify([{ name: "Bal", start: bal.start, end: bal.end, location: { name: "La Grange" } }])],
  ["a.jsonl", `${JSON.stringify(bal)}\n${JSON.stringify({ ...bal, task: "reviews" })}`],
])("the same event is read from %s: %s", async (name, content) => {
  const { events, badRows } = await read(content, { name });
  expect({ events, badRows }).toEqual({ events: [bal], badRows: [] });
});

describe("01/02/2027", () => {
  const file = (...dates) => `title,date\n${dates.map((date) => `Bal,${date}`).join("\n")}`;

  test("alone, stops the import and names the line, both readings and the fix", async () => {
    expect(await read(file("03/03/2027", "01/02/2027"))).toEqual({
      problem: expect.stringMatching(/"01\/02\/2027" \(line 3\) can be 2027-02-01 or 2027-01-02; add --dates dmy/),
    });
  });

  test("is settled by the option, or by another date, which is said", async () => {
    expect((await read(file("01/02/2027"), { order: "mdy" })).events[0].start).toBe("2027-01-02");
    const { events, notes } = await read(file("01/02/2027", "14/03/2027"));
    expect(events[0].start).toBe("2027-02-01");
    expect(notes).toEqual(['dates were read with the day first, as "14/03/2027" (line 3) shows']);
  });

  test("is not settled by a file that has both orders", async () => {
    expect((await read(file("01/02/2027", "14/03/2027", "03/14/2027"))).problem).toContain("(line 4) the month");
  });
});

test("whole days end on their last day, however the program writes it", async () => {
  const { events } = await read(`title,start,end,all day
    Outlook,2027-03-14 00:00,2027-03-16 00:00,TRUE
    Plain,2027-03-14,2027-03-15,
    Plug-in,2027-03-14 00:00:00,2027-03-15 23:59:59,`);
  expect(events.map(({ start, end, allDay }) => [start, end, allDay])).toEqual(
    Array(3).fill(["2027-03-14", "2027-03-15", true]),
  );
});

test("ids, statuses, rules, zones and the owner's fields are kept, and other columns named", async () => {
  const fields = { style: { enum: ["lindy hop"] }, seats: { type: "integer" } };
  const content = `ID,Titre,Début,Statut,RRULE,Fuseau,Style,Seats,Lien,Photo
    7,Cours,2027-03-03 19:00,brouillon,FREQ=WEEKLY;UNTIL=20270630,Europe/Lisbon,Lindy Hop,40,school.example/cours,a.jpg`;
  expect(await read(content, { fields })).toEqual({
    events: [
      {
        uid: "7",
        title: "Cours",
        start: "2027-03-03T19:00",
        timezone: "Europe/Lisbon",
        status: "pending",
        url: "https://school.example/cours",
        recurrence: { rule: "FREQ=WEEKLY;UNTIL=20270630T225959Z" },
        fields: { style: "lindy hop", seats: 40 },
      },
    ],
    badRows: [],
    notes: ["columns not imported: Photo"],
  });
});

test("each bad row is reported by its line, and costs only itself", async () => {
  const { events, badRows } = await read(`id,title,start,end,status
    1,Bal,2027-03-14
    1,Again,2027-03-15
    2,,2027-03-14
    3,Bal,30.02.2027
    4,Bal,46460
    5,Bal,2027-03-14,2027-03-01
    6,Bal,2027-03-14,,maybe
    7,Bal,20:30`);
  expect(events).toHaveLength(1);
  const causes = ["already on line 2", "no title", "30.02.2027", "46460", "ends before", '"maybe"', "no start date"];
  expect(badRows).toEqual(
    causes.map((cause, index) => ({ place: `line ${index + 3}`, reason: expect.stringContaining(cause) })),
  );
});

test("a calendar keeps every UID, and its bad events have a line", async () => {
  const uid = "0b1f6c1e-5c0d-4b7e-9a55-3a6f0e1d2c4b";
  const content = `BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:${uid}\nSUMMARY:Bal\nDTSTART:20270314\nEND:VEVENT\nBEGIN:VEVENT\nSUMMARY:Odd\nEND:VEVENT\nEND:VCALENDAR`;
  expect(await read(content, { name: "a.ics" })).toMatchObject({
    events: [{ uid }],
    badRows: [{ place: "line 7", reason: '"Odd": it has no DTSTART' }],
  });
});

test.each([
  ["a.csv", "what,where\nBal,Nyon", "needs columns named title and start (or date); it has: what, where"],
  ["a.csv", 'title,start\nBal,2027-03-14\n"Cut', "from line 3 on"],
  ["a.json", '[{"title":', "not valid JSON"],
])("%s with %j imports nothing", async (name, content, cause) => {
  expect(await read(content, { name })).toEqual({ problem: expect.stringContaining(cause) });
});
