import { inProcessBus } from "@vigie/bus";
import { createEvent, pageRef, runReportSchema, runRequested } from "@vigie/contracts";
import { pruneRuns, rebuildTallies } from "@vigie/monitor";
import { getRun, listRuns, openIncidents, putContents, runPages, runReport } from "@vigie/store";
import fc from "fast-check";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { log, testStore } from "../../../test/support/fixtures.ts";
import { closeRun } from "../src/close/close-run.ts";
import { Steadiness } from "../src/close/steadiness.ts";
import { closeDueRuns } from "../src/close/windows.ts";
import { tally } from "../src/tally/tally.ts";
import { monitored, runEvents, soon } from "./support.ts";

const tallied = (db, events) => db.transaction().execute((trx) => tally(trx, events));

test("events in any order, repeated and shared between replicas, give the same counts", async () => {
  const { db, clock, config } = await monitored({ start: false });
  const outcomes = ["read", "skipped", "failed", "unread", "unreachable", "lost"];
  const page = fc.record({ outcome: fc.constantFrom(...outcomes), source: fc.constantFrom("a", "b", "c") });
  let runs = 0;
  const property = fc.asyncProperty(fc.array(page, { maxLength: 12 }), fc.gen(), async (pages, draw) => {
    const specs = pages.map((spec, path) => ({ ...spec, path }));
    const runId = `run-${++runs}`;
    const { events } = runEvents(runId, clock(), specs);
    const twice = [...events, ...events];
    const shuffled = draw(fc.shuffledSubarray, twice, { minLength: twice.length });
    await Promise.all(
      [0, 1, 2].map((replica) =>
        tallied(
          db,
          shuffled.filter((_, index) => index % 3 === replica),
        ),
      ),
    );

    const count = (outcome) => pages.filter((one) => one.outcome === outcome).length;
    const close = (givesUp) => closeRun(db, runId, () => givesUp, { config, env: {}, now: clock() });
    if (count("lost") > 0) expect(await close(false)).toBe(undefined);
    const closures = await Promise.all([close(count("lost") > 0), close(count("lost") > 0)]);
    expect(closures.filter(Boolean)).toHaveLength(1);
    const report = runReportSchema.parse(await runReport(db, runId));
    expect(report.pages).toEqual({ total: pages.length, ...Object.fromEntries(outcomes.map((o) => [o, count(o)])) });
    expect(report.results.map(({ outcome }) => outcome).sort()).toEqual(pages.map(({ outcome }) => outcome).sort());
    expect([report.records.created, report.costUsd]).toEqual([count("read"), (count("read") + count("failed")) / 4]);
  });
  await fc.assert(property, { seed: 8, numRuns: 20 });
});

test("an idle window closes with its pages lost, and late outcomes amend it", async () => {
  const { db, bus, clock, publish, closed, subjects, history } = await monitored();
  const runId = await publish(["read", "lost", "silent"]);
  expect(await getRun(db, runId)).toMatchObject({ sourcesExpected: 3, sourcesFetched: 2, pages: { total: 1 } });
  clock.advance({ minutes: 15 });
  expect(await closed(runId)).toMatchObject({ verdict: "failed", pages: { total: 3, read: 1, lost: 2 } });
  expect((await runPages(db, runId, { outcome: "lost" })).map(({ url }) => url)).toEqual([
    "https://s1.example/",
    "https://s2.example/",
  ]);
  expect(subjects()).toEqual(["Run incomplete: 2 of 3 pages lost"]);

  await Promise.all(runEvents(runId, clock(), ["read", "read", "skipped"]).events.map(bus.publish));
  expect(await closed(runId, 2)).toMatchObject({ verdict: "healthy", pages: { total: 3, read: 2, lost: 0 } });
  expect((await runReport(db, runId)).results).toHaveLength(3);
  expect(subjects()).toEqual(["Resolved: Every page has an outcome again"]);
  await soon(async () => (await history("run.closed")).map(({ revision }) => revision)).toEqual([1, 2]);
  expect((await history("alert.")).map(({ type }) => type)).toEqual(["alert.raised", "alert.resolved"]);
});

test("silence is not judged during a wait, behind a backlog, or just after an outage", async () => {
  const { db, clock, deps } = await monitored({ start: false });
  const bus = { backlog: async () => ({ waiting: 0, inHand: 0 }), ping: async () => {} };
  const steadiness = new Steadiness({ ...deps(), bus });
  const isClosedAfter = async (time) => {
    clock.advance(time);
    await steadiness.probe();
    await closeDueRuns(deps(), steadiness, () => {});
    return (await getRun(db, "r")).summary !== undefined;
  };
  await tallied(db, runEvents("r", clock(), ["lost"]).events);
  expect(await isClosedAfter({ minutes: 14 })).toBe(false);

  const waiting = { page: pageRef("s0", "https://s0.example/"), reason: "a slow fallback" };
  await tallied(db, [createEvent("page.waiting", { runId: "r", time: clock() }, waiting)]);
  expect(await isClosedAfter({ minutes: 14 })).toBe(false);

  bus.backlog = async () => ({ waiting: 1, inHand: 0 });
  expect(await isClosedAfter({ minutes: 2 })).toBe(false);

  bus.backlog = async () => ({ waiting: 0, inHand: 0 });
  bus.ping = () => Promise.reject(new Error("down"));
  expect(await isClosedAfter({ minutes: 1 })).toBe(false);
  bus.ping = async () => {};
  expect(await isClosedAfter({ hours: 1 })).toBe(false);
  expect(await isClosedAfter({ seconds: 60 })).toBe(true);
});

test("a run that no fetcher answers, or that cannot be planned, fails and says why", async () => {
  const { db, bus, clock, run, closed } = await monitored();
  const requested = runRequested({ trigger: "web" }, clock());
  await bus.publish(requested);
  await soon(() => getRun(db, requested.runId)).toMatchObject({ scope: "full", trigger: "web" });
  clock.advance({ minutes: 15 });
  const { verdict, alerts } = await closed(requested.runId);
  expect([verdict, alerts[0].message]).toEqual(["failed", expect.stringContaining("the fetcher never answered")]);

  const unplanned = await run([], { problem: "no source has the key x" });
  expect([unplanned.verdict, unplanned.alerts[0].message]).toEqual(["failed", expect.stringContaining("the key x")]);
});

test("a killed process's run is closed by the next, with the events it had not tallied", async () => {
  const world = await monitored({ start: false });
  const { db, clock, bus } = world;
  const { events, sources } = runEvents("killed", clock(), ["read", "read", "lost"]);
  await putContents(db, [sources], clock());
  await Promise.all(events.map(bus.publish));
  await tallied(db, [events[0], ...runEvents("on-another-bus", clock(), ["lost"]).events]);

  const monitor = await world.start({ bus: inProcessBus({ db, clock, log }), resident: true });
  await monitor.closeAbandonedRuns();
  expect(await world.closed("killed")).toMatchObject({ kinds: ["run_incomplete"], pages: { read: 2, lost: 1 } });
  expect(world.mailbox.mails[0].text).toContain("vigie replay killed --only lost");
  expect((await getRun(db, "on-another-bus")).summary).toBe(undefined);
});

test("a killed process's run stays open only if every page that it lacks is still to come", async () => {
  const world = await monitored({ start: false });
  const { db, clock, bus } = world;
  for (const id of ["waiting", "short"]) {
    const { events, sources } = runEvents(id, clock(), ["read", "lost", "lost"]);
    await putContents(db, [sources], clock());
    await Promise.all(events.map(bus.publish));
    await tallied(db, [events[0]]);
  }
  const monitor = await world.start({ bus: inProcessBus({ db, clock, log }), resident: true });
  await monitor.closeAbandonedRuns(new Map(Object.entries({ waiting: 2, short: 1 })));
  expect(await world.closed("short")).toMatchObject({ kinds: ["run_incomplete"] });
  expect((await getRun(db, "waiting")).summary).toBe(undefined);
});

test("a crash just after a run's closure loses neither its events nor its mail", async () => {
  const { db, clock, config, start, history, mailbox } = await monitored({ start: false, resident: true });
  await tallied(db, runEvents("r", clock(), ["unread"]).events);
  await closeRun(db, "r", () => false, { config, env: {}, now: clock() });
  await start();
  await soon(async () => (await history("")).map(({ type }) => type)).toEqual(["run.closed", "alert.raised"]);
  await soon(() => mailbox.mails).toHaveLength(1);
});

test("an event that the database refuses is set aside without the others", async () => {
  const { db, run } = await monitored();
  const refused = { outcome: "read", records: { found: 2 ** 40, created: 0, updated: 0 } };
  expect((await run(["read", "read", refused, "lost"])).pages).toMatchObject({ read: 2, lost: 2 });
  expect(await db.selectFrom("problem_messages").selectAll().execute()).toHaveLength(1);
});

test("a rebuild gives back the tallies and incidents, keeps older runs, and sends nothing", async () => {
  const { db, bus, clock, run, subjects, monitor, history, start } = await monitored();
  await run(["read"], { runId: "old" });
  clock.advance({ days: 31 });
  const notices = [{ recordId: "e", title: "Bal", start: "2027-04-03", change: "gone" }];
  await run([{ outcome: "read", notices }, "lost", "silent"]);
  await run(["unread", "skipped", "unreachable"]);
  await soon(() => history("run.closed")).toHaveLength(3);
  await monitor.stop();
  await bus.retain(30);
  const tables = async () => ({
    runs: await listRuns(db, { limit: 9 }),
    pages: await db.selectFrom("run_pages").selectAll().orderBy("run_id").orderBy("page_id").execute(),
    states: await db.selectFrom("page_states").selectAll().orderBy("page_id").execute(),
    incidents: await openIncidents(db),
  });
  const before = await tables();
  expect([before.runs.length, before.incidents.length, subjects().length]).toEqual([3, 1, 2]);

  await sql`delete from runs where id = 'run-1'; update runs set read = 7 where id = 'run-2';
    delete from run_pages where run_id <> 'old'; delete from page_states; delete from incidents`.execute(db);
  expect(await rebuildTallies({ db, bus })).toEqual({ runs: 2, openRuns: 0, incidents: 2 });
  expect(await tables()).toEqual(before);
  await rebuildTallies({ db, bus });
  expect(await tables()).toEqual(before);

  await start();
  await run(["unread", "skipped", "skipped"]);
  expect(subjects()).toEqual([]);
});

test("runs are listed newest first, and pruned by age", async () => {
  const { db, clock, run } = await monitored();
  for (const outcome of ["unread", "read", "skipped"]) await run([outcome]);
  const ids = async (options) => (await listRuns(db, { limit: 2, ...options })).map(({ id }) => id);
  expect([await ids(), await ids({ before: "run-2" })]).toEqual([["run-3", "run-2"], ["run-1"]]);
  await pruneRuns(db, clock());
  expect([await ids(), await runPages(db, "run-2")]).toEqual([["run-3"], []]);
});

test("the embedded store judges a run as Postgres does", async () => {
  const reports = [];
  for (const kind of ["postgres", "pglite"]) {
    const { db, run, subjects } = await monitored({ store: await testStore(kind) });
    const specs = ["read", "skipped", "unreachable", "unread", "unread", "lost", "silent"];
    for (let count = 0; count < 3; count++) await run(specs);
    reports.push({ ...(await runReport(db, "run-3")), subjects: subjects() });
  }
  expect(reports[0].alerts.map(({ kind }) => kind)).toEqual(["model_unavailable", "run_incomplete", "source_stuck"]);
  expect(reports[1]).toEqual(reports[0]);
});
