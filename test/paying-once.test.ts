import { answerWith, outOfCredit, readEvents, readsEvents } from "@vigie/scripted";
import { expect, test } from "vitest";
import { agendaPage, installation } from "./support/installation.ts";
import { addSchools, eventOf, schoolsSent } from "./support/schools.ts";

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

/** One page. `show` changes it, moves to that day of March and runs. */
async function onePage(source = {}) {
  const vigie = await installation();
  vigie.configure({ sources: [{ key: "school", url: `${vigie.site.url}/0`, ...source }] });
  async function show(day, page) {
    vigie.setTime(Date.UTC(2027, 2, day, 10));
    vigie.site.pages.set(
      "/0",
      Array.isArray(page)
        ? agendaPage(
            "École",
            page.map((number) => eventOf(0, number)),
          )
        : page,
    );
    const report = await vigie.run();
    return {
      ...report,
      ...report.results[0],
      sent: vigie
        .takeSent()
        .map(({ text }) => text)
        .join("\n"),
    };
  }
  return { vigie, show };
}

test("a known page costs only its new sections, and nothing for a reordering, a removal or a return", async () => {
  const { vigie, show } = await onePage();
  await show(1, range(1, 9));
  const grown = await show(2, range(1, 10));
  expect(grown).toMatchObject({ outcome: "read", found: 10, records: { created: 1 } });
  expect(readEvents(grown.sent).map(({ title }) => title)).toEqual([eventOf(0, 10).title]);

  expect(await show(3, range(1, 10).reverse())).toMatchObject({ outcome: "skipped", sent: "" });
  expect(await show(4, range(2, 10))).toMatchObject({ outcome: "skipped", sent: "" });
  const flagged = async () => (await vigie.vigie("records", "--json")).json.filter(({ flags }) => flags.length > 0);
  expect((await flagged()).map(({ data }) => data.title)).toEqual([eventOf(0, 1).title]);
  expect(await show(5, range(1, 10))).toMatchObject({
    outcome: "skipped",
    sent: "",
    reason: expect.stringContaining("applied again"),
  });
  expect(await flagged()).toEqual([]);

  // Section reads did not restart the week. Its re-read finds nothing new, so the next is four weeks later.
  expect(readEvents((await show(8, range(1, 10))).sent)).toHaveLength(10);
  expect(await show(35, range(1, 10))).toMatchObject({ outcome: "skipped" });
  expect(await show(36, range(1, 10))).toMatchObject({ outcome: "read" });
});

test("a visitor counter stops costing calls after three reads, until a word changes", async () => {
  const { show } = await onePage();
  const page = (foot) =>
    `${agendaPage(
      "École",
      range(1, 5).map((number) => eventOf(0, number)),
    )}<footer>${foot}</footer>`;
  const outcomes = [];
  for (const day of range(1, 5)) outcomes.push((await show(day, page(`Visiteurs : ${4100 + 37 * day}`))).outcome);
  expect(outcomes).toEqual(["read", "read", "read", "skipped", "skipped"]);
  expect((await show(6, page("Visiteurs depuis hier : 12"))).outcome).toBe("read");
});

test("an answer that leaves out what is still on the page fails once, and is believed the second time", async () => {
  const { vigie, show } = await onePage();
  await show(1, range(1, 4));
  vigie.model.script = (request) => answerWith(request, () => []);
  expect((await show(8, range(1, 4))).outcome).toBe("failed");
  expect((await show(9, range(1, 4))).outcome).toBe("read");
  expect((await vigie.vigie("records", "--json")).json.map(({ flags }) => flags.length > 0)).toEqual([
    true,
    true,
    true,
    true,
  ]);
});

test("a long page is read in parts, a truncated answer is split, and an answered part is not paid for twice", async () => {
  const { vigie, show } = await onePage();
  const events = range(1, 1100).map((number) => ({
    title: `Soirée numéro ${number}`,
    start: `2027-06-${10 + (number % 20)}T20:30`,
  }));
  const page = agendaPage("École", events);
  const holdsLast = (request) => request.prompt.includes("numéro 1100");
  vigie.model.script = async (request) => {
    if (!holdsLast(request)) return readsEvents(request);
    await expect.poll(() => vigie.model.requests.length).toBeGreaterThan(1);
    return outOfCredit(request);
  };
  expect((await show(1, page)).outcome).toBe("unread");

  vigie.model.script = (request) =>
    readEvents(request.prompt).length > 300 ? { text: '{"documents":[', truncated: true } : readsEvents(request);
  const second = await show(2, page);
  expect(second).toMatchObject({ outcome: "read", found: 1100, records: { created: 1100 } });
  expect(second.sent).not.toContain("numéro 1\n");
});

test("with a gate, a model judges each kind of calendar event once, and the parser gives the dates", async () => {
  const { vigie, show } = await onePage({ gate: "only swing dances" });
  const calendar = (...titles) => ({
    type: "text/calendar",
    body: [
      "BEGIN:VCALENDAR",
      ...titles.flatMap((title, index) => [
        "BEGIN:VEVENT",
        `UID:${index}`,
        `DTSTART:2027061${index}T200000`,
        `SUMMARY:${title}`,
        "END:VEVENT",
      ]),
      "END:VCALENDAR",
    ].join("\r\n"),
  });
  vigie.model.script = (request) => answerWith(request, ({ text }) => [{ relevant: text.includes("swing") }]);
  expect(await show(1, calendar("Bal swing", "Loto", "Bal swing"))).toMatchObject({
    sentToModel: 1,
    records: { created: 2 },
  });
  const grown = await show(2, calendar("Bal swing", "Loto", "Bal swing", "Stage swing"));
  expect([grown.sent.trim(), grown.records.created]).toEqual(["Stage swing", 1]);
  expect(await show(9, calendar("Bal swing", "Loto", "Bal swing", "Stage swing"))).toMatchObject({
    outcome: "read",
    sentToModel: 0,
  });
});

test("a replay finishes a run with no fetching, tries a new prompt, and never applies an older snapshot", async () => {
  const vigie = await installation("services");
  const addEvent = addSchools(vigie, 4);
  await vigie.startServices();
  const replay = async (...args) => (await vigie.vigie("replay", ...args, "--json")).json;
  const first = await vigie.run();
  addEvent(1, 2);
  vigie.model.script = outOfCredit;
  const outage = await vigie.run();
  vigie.model.script = readsEvents;
  vigie.takeSent();
  vigie.site.hits.length = 0;

  const finished = await replay(outage.runId, "--only", "unread,failed,lost");
  expect(finished).toMatchObject({ verdict: "healthy", pages: { total: 2, read: 2 }, records: { created: 2 } });
  expect(schoolsSent(vigie)).toEqual([1, 2]);

  vigie.configure({ tasks: { events: { instructions: "Name the hall in full." } } });
  vigie.model.script = (request) =>
    answerWith(request, ({ text }) => readEvents(text).map((event) => ({ ...event, venue: "Grande salle" })));
  const tried = await vigie.vigie("replay", first.runId, "--dry-run");
  expect(tried.stdout).toContain('venue: "Salle 0" → "Grande salle"');
  expect(schoolsSent(vigie)).toEqual([0, 1, 2, 3]);

  const old = await replay(first.runId);
  expect(old.results.map(({ reason }) => reason.startsWith("Superseded"))).toEqual([false, true, true, false]);
  expect([schoolsSent(vigie), vigie.site.hits]).toEqual([[0, 3], []]);
  expect((await vigie.vigie("replay", "no-such-run")).code).toBe(2);
});
