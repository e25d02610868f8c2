import { readsEvents } from "@vigie/scripted";
import { expect, test } from "vitest";
import { disposed } from "./support/fixtures.ts";
import { installation } from "./support/installation.ts";
import { addSchools, gate, schoolOf, schoolsSent } from "./support/schools.ts";
import { startPostgres } from "./support/servers.ts";

/** Makes the model hold its answers about these schools, or all, until `open` is called. */
function holdAnswers(vigie, schools) {
  const { open, opened } = gate();
  vigie.model.script = async (request) => {
    if (!schools || schools.includes(schoolOf(request.documents[0]))) await opened;
    return readsEvents(request);
  };
  return open;
}
const asked = (vigie, count) => expect.poll(() => vigie.model.requests.length).toBe(count);
const runs = async (vigie) => (await vigie.vigie("runs", "--json")).json;

test("a killed embedded run is closed as incomplete by the next, which pays only for what was not saved", async () => {
  const vigie = await installation("embedded");
  addSchools(vigie, 6);
  const open = holdAnswers(vigie, [4, 5]);
  const killed = vigie.spawn("run");
  await asked(vigie, 6);
  await expect.poll(async () => (await runs(vigie))[0].pages.read).toBe(4);
  await killed.kill();
  open();
  vigie.takeSent();

  expect(await vigie.run()).toMatchObject({ verdict: "healthy", pages: { read: 2, skipped: 4 } });
  expect(schoolsSent(vigie)).toEqual([4, 5]);
  expect((await runs(vigie))[1]).toMatchObject({
    verdict: "failed",
    pages: { read: 4, lost: 2 },
    alerts: [{ kind: "run_incomplete" }],
  });
  expect(vigie.mailbox.mails.length).toBeGreaterThan(0);
});

test("overlapping runs on two extractors pay for each page once, even when the model is slower than the idle time", async () => {
  const vigie = await installation("services");
  addSchools(vigie, 6);
  // The first run fills both extractors, so the second waits in the queue with nothing to report.
  vigie.configure({ run: { idleSeconds: 4 }, providers: [{ ...vigie.provider, concurrency: 2 }] });
  await vigie.startServices(["fetcher", "extractor", "extractor", "monitor"]);
  const open = holdAnswers(vigie);
  const first = vigie.run();
  await asked(vigie, 4);
  const reports = Promise.all([first, vigie.run()]);
  const waitedMs = async () => {
    const [second, first] = await runs(vigie);
    return new Date(first?.lastEventAt) - new Date(second.lastEventAt);
  };
  await expect.poll(waitedMs, { interval: 1000 }).toBeGreaterThan(5000);
  open();
  expect((await reports).map(({ verdict }) => verdict)).toEqual(["healthy", "healthy"]);
  expect(schoolsSent(vigie)).toEqual([0, 1, 2, 3, 4, 5]);
});

test("answers that are paid for are held while Postgres and NATS are down", async () => {
  const postgres = disposed(await startPostgres());
  const vigie = await installation("services", { databaseUrl: postgres.url });
  addSchools(vigie, 6);
  const services = await vigie.startServices();
  const open = holdAnswers(vigie);
  const report = vigie.run();
  await asked(vigie, 6);
  await Promise.all([postgres.kill(), vigie.nats.kill()]);
  open();
  expect((await fetch(`${services[1].url}/health`)).status).toBe(503);
  await Promise.all([postgres.start(), vigie.nats.start()]);

  expect(await report).toMatchObject({ verdict: "healthy", pages: { read: 6 }, records: { created: 12 } });
  expect(schoolsSent(vigie)).toEqual([0, 1, 2, 3, 4, 5]);
  for (const { url } of services) expect((await fetch(`${url}/health`)).status).toBe(200);
  const metrics = await (await fetch(`${services[1].url}/metrics`)).text();
  expect(metrics).toMatch(/vigie_page_outcomes_total\{outcome="read"\} 6\n/);
  expect(metrics).toMatch(/vigie_last_good_run_timestamp_seconds 18\d{8}/);
  expect(services[1].output.stderr).toMatch(/"runId":"2027[^"]+","pageId":"\w+"/);
});

test("a server on Postgres keeps its run from a command that starts after the database was restarted", async () => {
  const postgres = disposed(await startPostgres());
  const vigie = await installation("postgres", { databaseUrl: postgres.url });
  addSchools(vigie, 2);
  vigie.configure({ schedule: "0 11 * * *" });
  vigie.setTime("2027-03-01T09:50:00Z");
  await vigie.start("serve");
  await postgres.kill();
  await postgres.start();
  const open = holdAnswers(vigie);
  vigie.setTime("2027-03-01T10:00:01Z");
  await asked(vigie, 2);
  const report = vigie.run();
  await expect.poll(async () => (await runs(vigie)).length).toBe(2);
  open();
  expect((await report).pages).toMatchObject({ skipped: 2 });
  expect(schoolsSent(vigie)).toEqual([0, 1]);
  expect(vigie.mailbox.mails).toEqual([]);
});

test("on SIGTERM an extractor saves the answers in flight and exits 0, and another finishes the run", async () => {
  const vigie = await installation("services");
  addSchools(vigie, 8);
  vigie.configure({ providers: [{ ...vigie.provider, concurrency: 3 }] });
  const [, extractor] = await vigie.startServices();
  const open = holdAnswers(vigie);
  const report = vigie.run();
  await asked(vigie, 3);
  const ended = extractor.terminate();
  await expect
    .poll(() =>
      fetch(`${extractor.url}/health`).then(
        () => "up",
        () => "stopping",
      ),
    )
    .toBe("stopping");
  open();
  expect((await ended).code).toBe(0);
  await vigie.start("service", "extractor");
  expect((await report).pages).toMatchObject({ read: 8 });
  expect(schoolsSent(vigie)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});

test("two fetchers start one run a tick, and make up once for the ticks that they missed", async () => {
  const vigie = await installation("services");
  addSchools(vigie, 2);
  vigie.configure({ schedule: "0 11 * * *" });
  vigie.setTime("2027-03-01T09:50:00Z");
  const [first, second] = await vigie.startServices(["fetcher", "fetcher", "extractor", "monitor"]);
  const closed = async () => (await runs(vigie)).map(({ runId, verdict }) => `${runId} ${verdict}`);
  expect(await closed()).toEqual([]);
  vigie.setTime("2027-03-01T10:00:01Z");
  await expect.poll(closed).toEqual(["20270301-100000-cron healthy"]);

  await Promise.all([first.kill(), second.kill()]);
  addSchools(vigie, 3);
  vigie.setTime("2027-03-04T15:00:00Z");
  await vigie.startServices(["fetcher", "fetcher"]);
  await expect.poll(closed).toEqual(["20270304-100000-cron healthy", "20270301-100000-cron healthy"]);
  expect(schoolsSent(vigie)).toEqual([0, 1, 2]);
});
