import { answerWith } from "@vigie/scripted";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { recordsCsv } from "../cli/src/commands/records/csv.ts";
import { agendaPage, installation } from "./support/installation.ts";

const bal = { title: "Bal swing", start: "2027-03-13T20:30", venue: "Casino" };
const formula = { title: "=SUM(1;2) \u001b[31mrouge", start: "2027-04-10T20:00" };

test("a morning's review from the terminal lasts through the next runs", async () => {
  const { site, configure, run, vigie, setTime, mailbox } = await installation();
  configure({ sources: [{ key: "school", url: `${site.url}/agenda` }] });
  const show = (...events) => site.pages.set("/agenda", agendaPage("Agenda", events));
  show(bal, formula);
  expect(await run()).toMatchObject({ code: 0, records: { created: 2 } });

  const [first, second] = (await vigie("records", "--json")).json;
  expect(first).toMatchObject({ status: "pending", source: "school", url: `${site.url}/agenda`, flags: [], data: bal });
  const [approved, rejected, edited] = await Promise.all([
    vigie("approve", first.id, "nonesuch"),
    vigie("reject", second.id, "--all-like-this"),
    vigie("edit", first.id, "price=15", "title=Grand bal"),
  ]);
  expect([approved.code, rejected.code, edited.code]).toEqual([2, 0, 0]);
  expect([approved.stderr, rejected.stdout]).toEqual([
    expect.stringContaining("nonesuch"),
    expect.not.stringContaining("\u001b"),
  ]);

  setTime("2027-03-02T10:00:00Z");
  show({ ...bal, start: "2027-03-13T21:00" }, formula, { ...formula, start: "2027-04-17T20:00" });
  await run();
  expect(mailbox.mails.map((mail) => mail.text)).toEqual([expect.stringContaining("Grand bal")]);
  const [csv, agenda, detail] = await Promise.all([
    vigie("records", "--csv"),
    vigie("agenda", "--json", "--from", "2027-03-13", "--to", "2027-05-01"),
    vigie("show", first.id),
  ]);
  const rows = parse(csv.stdout, { bom: true, columns: true });
  expect(rows.map(({ status, title, price }) => [status, title.slice(0, 5), price])).toEqual([
    ["published", "Grand", "15"],
    ["rejected", "'=SUM", ""],
    ["rejected", "'=SUM", ""],
  ]);
  expect(agenda.json).toMatchObject([{ recordId: first.id, title: "Grand bal", start: "2027-03-13T20:30:00+01:00" }]);
  expect(detail.stdout).toContain("start: 2027-03-13T20:30 -> 2027-03-13T21:00");

  await vigie("approve", first.id);
  expect((await vigie("undo", "--json")).json.changed).toMatchObject([{ revision: [{ field: "start" }] }]);
  expect((await vigie("purge", "school")).code).toBe(2);
  expect((await vigie("purge", "school", "--yes")).stdout).toContain("Deleted 3 records");
  expect(await run()).toMatchObject({ pages: { read: 1 }, records: { created: 3 } });
}, 120_000);

test("a model that goes blind fails one run, and the next flags its records", async () => {
  const { site, model, configure, run, vigie, setTime } = await installation();
  configure({ sources: [`${site.url}/agenda`] });
  site.pages.set("/agenda", agendaPage("Agenda", [bal, { title: "Milonga", start: "2027-04-10T20:00" }]));
  await run();
  model.script = (request) => answerWith(request, () => []);
  setTime("2027-03-08T10:00:00Z");
  expect((await run()).pages).toMatchObject({ failed: 1 });
  expect((await run()).pages).toMatchObject({ read: 1 });
  expect((await vigie("records", "--json")).json.map((record) => record.flagCodes)).toEqual([["omitted"], ["omitted"]]);
}, 120_000);

test("a spreadsheet of several tasks names the task of each row", () => {
  const record = (task, data) => ({ id: task, status: "pending", source: "s", url: "", flags: [], task, data });
  const rows = (...records) => parse(recordsCsv(records), { bom: true, columns: true });
  const [event, job] = [record("events", bal), record("jobs", { task: "Welding" })];
  expect(rows(event, job)).toMatchObject([{ task: "events" }, { task: "jobs", "data.task": "Welding" }]);
  expect(rows(event)[0]).not.toHaveProperty("task");
});

test("a cancellation that is read early and left unreviewed is mailed once, when its date comes near", async () => {
  const { site, configure, run, vigie, setTime, mailbox } = await installation();
  configure({ sources: [{ key: "school", url: `${site.url}/agenda` }] });
  const events = ["Gala", "Stage", "Concert"].map((title) => ({ title, start: "2027-03-27T20:30", venue: title }));
  site.pages.set("/agenda", agendaPage("Agenda", events));
  await run();
  const ids = Object.fromEntries((await vigie("records", "--json")).json.map(({ id, data }) => [data.title, id]));
  await vigie("approve", ...Object.values(ids));
  const cancelled = events.map((event, at) => (at < 2 ? { ...event, venue: `${event.venue} (annulé)` } : event));
  site.pages.set("/agenda", agendaPage("Agenda", cancelled));
  const mailsOn = async (day, ...options) => {
    setTime(`${day}T10:00:00Z`);
    await run(...options);
    return mailbox.mails.splice(0).map(({ text }) => text);
  };
  expect(await mailsOn("2027-03-02")).toEqual([]);
  await vigie("approve", ids.Stage);
  expect(await mailsOn("2027-03-12")).toEqual([]);
  expect(await mailsOn("2027-03-14")).toEqual([expect.stringMatching(/1 published event changed.*Gala.*cancelled/s)]);
  expect(await mailsOn("2027-03-15")).toEqual([]);

  const allCancelled = events.map((event) => ({ ...event, venue: `${event.venue} (annulé)` }));
  site.pages.set("/agenda", agendaPage("Agenda", allCancelled));
  expect(await mailsOn("2027-03-16", "--source", "school")).toEqual([expect.stringMatching(/1 published.*Concert/s)]);
  expect(await mailsOn("2027-03-25")).toEqual([]);
});

test("an entry that a parser cannot read is not gone, and one that was removed is", async () => {
  const { site, configure, run, vigie } = await installation();
  configure({ sources: [`${site.url}/feed.ics`, { url: `${site.url}/agenda`, markup: "only" }] });
  const event = (title, start, uid = title) =>
    `BEGIN:VEVENT\r\nUID:${uid}\r\nDTSTART:${start}\r\nSUMMARY:${title}\r\nEND:VEVENT\r\n`;
  const feed = (...events) => site.pages.set("/feed.ics", `BEGIN:VCALENDAR\r\n${events.join("")}END:VCALENDAR\r\n`);
  const page = (...blocks) =>
    site.pages.set("/agenda", blocks.map((json) => `<script type="application/ld+json">${json}</script>`).join(""));
  const block = (name, startDate) => JSON.stringify({ "@type": "Event", name, startDate });
  const goneAfterRun = async () => {
    expect(await run()).toMatchObject({ code: 0, pages: { unreachable: 0, failed: 0 } });
    return (await vigie("records", "--flag", "gone", "--json")).json.map(({ data }) => data.title);
  };
  const [kept, keptBlock] = [event("Bal", "20270320T190000Z"), block("Concert", "2027-04-01T20:00")];
  feed(kept, event("Gala", "20270321T190000Z"), event("Stage", "20270322T190000Z"));
  page(keptBlock, block("Milonga", "2027-04-02T20:00"));
  expect(await goneAfterRun()).toEqual([]);

  feed(kept, event("Gala", "soon"), event("Stage", "soon", "another"));
  page(keptBlock, '{"@type":"Event","startDate":}{{]');
  expect(await goneAfterRun()).toEqual(["Stage"]);
  expect(await run()).toMatchObject({ pages: { skipped: 2 } });
  page(keptBlock);
  expect(await goneAfterRun()).toEqual(["Stage", "Milonga"]);
});
