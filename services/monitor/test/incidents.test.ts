import { crawlHealth, deliveryOfRun, openIncidents } from "@vigie/store";
import { expect, test } from "vitest";
import { attempt, EMAIL, monitored, soon, startReceiver } from "./support.ts";

test("an outage is told once, reminded the next day, and resolved only when a model has answered", async () => {
  const { db, clock, run, mailbox, subjects } = await monitored({
    settings: { web: { url: "https://cal.example/v" } },
  });
  const outage = ["unread", "unread", "unread", "skipped"];
  expect(await run(outage, { dryRun: true })).toMatchObject({ verdict: "failed", kinds: ["model_unavailable"] });
  expect([subjects(), await openIncidents(db)]).toEqual([[], []]);
  expect(await db.selectFrom("page_states").selectAll().execute()).toEqual([]);

  await run(outage);
  for (const part of [mailbox.mails[0].text, mailbox.mails[0].html]) {
    expect(part).toContain("A model read 0 of 3 pages sent");
    expect(part).toMatch(/claude \(3 pages\).*credit balance is too low.*gemini \(3 pages\).*Quota exceeded/s);
    expect(part).toMatch(/First check the credit.*claude.*Then check the quotas of the fallbacks: gemini/s);
    expect(part).toContain("vigie replay run-2 --only unread");
    expect(part).toContain("https://cal.example/v/runs/run-2");
  }
  expect(subjects()).toEqual(["Model unavailable: 0 of 3 pages read"]);

  await run(outage);
  expect((await run(outage)).kinds).toEqual(["model_unavailable", "source_stuck"]);
  expect(subjects()).toEqual([]);

  clock.advance({ hours: 20 });
  await run(outage);
  expect(mailbox.mails[0].text).toContain("Critical, since 1 March 2027 at 11:02");
  expect(subjects()).toEqual(["Reminder: Model unavailable: 0 of 3 pages read (+1)"]);

  await run(["skipped", "skipped", "skipped", "skipped"]);
  expect(subjects()).toEqual(["Resolved: No source is stuck any more"]);
  await run(["read"], { scope: "replay" });
  await run(["read"]);
  expect([subjects(), await openIncidents(db)]).toEqual([["Resolved: A model is answering again"], []]);
});

test("a page is stuck on its third bad run in a row, and no longer once its source drops it", async () => {
  const { run, mailbox, subjects } = await monitored();
  const index = { outcome: "skipped", source: "school" };
  const dead = { outcome: "unreachable", source: "school", path: "old", reason: "HTTP 404" };
  for (const page of [dead, dead, { ...dead, outcome: "skipped" }, dead, dead]) await run([index, page]);
  expect(subjects()).toEqual([]);
  expect(await run([index, dead])).toMatchObject({ verdict: "degraded", kinds: ["source_stuck"] });
  expect(mailbox.mails[0].text).toContain("https://school.example/old: HTTP 404");
  await run([index], { scope: "replay" });
  expect(subjects()).toEqual(["Source stuck: 1 page not read for 3 runs"]);
  await run([index]);
  expect(subjects()).toEqual(["Resolved: No source is stuck any more"]);
});

test("alerts and changes to published events share one message, which two monitors send once", async () => {
  const { run, start, mailbox, subjects, configure } = await monitored();
  await start();
  configure({ locale: "fr" });
  const moved = {
    recordId: "e",
    title: "Bal",
    start: "2027-03-13T20:30:00+01:00",
    change: "moved",
    movedTo: "2027-03-20",
  };
  const attempts = [attempt("claude", "quota", "no credit"), attempt("gemini", "answered")];
  const read = { outcome: "read", attempts, notices: [moved] };
  await run([read, read, "lost"]);
  const [{ text }] = mailbox.mails;
  expect(text.match(/Bal, .*/g)).toEqual(["Bal, sam. 13 mars 2027, 20:30 : déplacé au sam. 20 mars 2027"]);
  expect(text).toContain("Fournisseur en panne : claude");
  expect(subjects()).toEqual(["Passage incomplet : 1 page perdue sur 3 (+2)"]);
});

test("a channel that fails is retried alone, in order and across a restart", async () => {
  const hook = await startReceiver();
  const world = await monitored({ settings: { alerts: { email: EMAIL, webhook: `${hook.url}/hook` } } });
  const { db, clock, run, mailbox, subjects } = world;
  mailbox.refusing = true;
  await run(["unread"]);
  await run(["read"]);
  expect((await deliveryOfRun(db, "run-2")).errors).toEqual([expect.stringMatching(/^email: .*451/)]);
  await world.monitor.stop();

  mailbox.refusing = false;
  await world.start();
  await run(["unread"], { dryRun: true });
  expect(subjects()).toEqual([]);
  await run(["skipped"]);
  expect(subjects()).toEqual(["Model unavailable: 0 of 1 page read", "Resolved: A model is answering again"]);
  expect([hook.posts.length, await deliveryOfRun(db, "run-4")]).toEqual([2, { untried: 0, errors: [] }]);

  hook.status = 500;
  await run(["unread"]);
  expect(JSON.stringify(await db.selectFrom("outbox").selectAll().execute())).not.toContain("/hook");
  hook.status = 200;
  clock.advance({ seconds: 2 });
  await soon(() => hook.posts).toHaveLength(3);
  expect(subjects()).toHaveLength(1);
});

test("with no channel an incident is kept, and told once there is one", async () => {
  const { db, run, configure, subjects } = await monitored({ settings: { alerts: "none" } });
  await run(["unread"]);
  expect(await openIncidents(db)).toMatchObject([{ kind: "model_unavailable", notifiedAt: null }]);
  configure({});
  await run(["unread"]);
  expect(subjects()).toEqual(["Model unavailable: 0 of 1 page read"]);
});

test("a message outlives a run whose configuration lacks its channel", async () => {
  const { db, run, configure, mailbox, subjects } = await monitored();
  mailbox.refusing = true;
  await run(["unread"]);
  mailbox.refusing = false;
  configure({ alerts: "none" });
  await run(["skipped"]);
  expect([subjects(), await deliveryOfRun(db, "run-2")]).toEqual([[], { untried: 0, errors: [] }]);
  configure({});
  await run(["skipped"]);
  expect(subjects()).toEqual(["Model unavailable: 0 of 1 page read"]);
});

test("pages that change for ten days with no record created are noticed", async () => {
  const { clock, run } = await monitored();
  const barren = Array(5).fill({ outcome: "read", cause: "changed", records: { found: 1, created: 0, updated: 0 } });
  // No record is stored here, and only a dry run counts what it found as current.
  const alertsAfter = async (days, pages) => {
    clock.advance({ days });
    await run(pages);
    return (await run(barren, { dryRun: true })).alerts.map(({ message }) => message.split(".")[0]);
  };
  expect(await alertsAfter(0, ["read"])).toEqual([]);
  expect(await alertsAfter(30, barren)).toEqual([]);
  expect(await alertsAfter(8, barren)).toEqual([]);
  expect(await alertsAfter(1, barren)).toEqual(["Nothing found for 10 days"]);
  expect(await alertsAfter(1, ["read"])).toEqual([]);
});

test("the very first scheduled run can be missed", async () => {
  const { db, clock, config, mailbox } = await monitored({ resident: true, settings: { schedule: "0 12 * * *" } });
  await soon(() => db.selectFrom("monitor_marks").select("name").execute()).toContainEqual({ name: "expected_runs" });
  expect((await crawlHealth(db, config, new Date("2027-03-01T11:59:59Z"))).overdue).toBe(false);
  clock.set("2027-03-01T12:00:00Z");
  await soon(() => mailbox.mails[0]?.text).toMatch(/was due on 1 March 2027 at 12:00.*There has never been one/s);
});

test("only a full, real run that did not fail pings the heartbeat and counts for health", async () => {
  const beat = await startReceiver();
  const { db, clock, env, config, run } = await monitored({ settings: { alerts: { heartbeat: `\${PING}` } } });
  env.PING = `${beat.url}/beat`;
  await run(["read", "unreachable"]);
  expect(beat.beats).toBe(1);
  beat.status = 503;
  await run(["read"]);
  expect((await deliveryOfRun(db, "run-2")).errors).toEqual([]);
  beat.status = 200;
  const failing = await run(["unread"], { scope: "full" });
  for (const options of [{ dryRun: true }, { scope: "partial" }, { scope: "replay" }]) await run(["read"], options);
  expect(beat.beats).toBe(1);
  expect(await crawlHealth(db, config, clock())).toMatchObject({
    failed: true,
    overdue: false,
    lastRun: { id: failing.runId },
    lastGoodRun: { id: "run-2" },
  });
});
