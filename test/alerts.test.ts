import { openJetStream } from "@vigie/bus";
import { runRequested } from "@vigie/contracts";
import { monthSpend } from "@vigie/llm";
import { outOfCredit, readsEvents } from "@vigie/scripted";
import { getRun, openIncidents, throughOutage } from "@vigie/store";
import { beforeAll, expect, test } from "vitest";
import { cleanUpWith } from "./support/cleanup.ts";
import { connectTo, disposed, log } from "./support/fixtures.ts";
import { agendaPage, installation } from "./support/installation.ts";
import { startPostgres } from "./support/servers.ts";

// One installation, with two monitors, goes through every failure in turn and is repaired after each.

const SCHOOLS = ["alba", "brio", "cadence", "diapason", "elan"];
const alerts = { email: { to: "owner@example.org", from: "vigie@example.org" } };
let [vigie, postgres, db, bus, fetcher, extractor, monitors, healthy] = [];
let shiftMs = Date.parse("2027-03-01T10:00:00Z") - Date.now();

const clock = () => new Date(Date.now() + shiftMs);
const stored = (query) => throughOutage(query, log);

function advance(minutes) {
  shiftMs += minutes * 60_000;
  vigie.setTime(clock());
}

const party = (school, venue = "Salle des fêtes") => [{ title: `Bal ${school}`, start: "2027-03-13T20:30", venue }];

function serve(pageOf = (school) => agendaPage(school, party(school))) {
  for (const school of SCHOOLS) vigie.site.pages.set(`/${school}`, pageOf(school));
}

async function request(options) {
  const requested = runRequested({ trigger: "web", ...options }, clock());
  await bus.publish(requested);
  return () => stored(() => getRun(db, requested.runId));
}

async function run(options) {
  await expect.poll(await request(options)).toHaveProperty("summary.verdict");
}

function runWith(script) {
  vigie.model.script = script;
  return run({ force: true });
}

function repair() {
  serve();
  vigie.configure(healthy);
  return runWith(readsEvents);
}

/** Skips the seconds for which a repair must last. Larger steps would end the lease of a mail that is being sent. */
async function letRepairLast() {
  const mails = async () => {
    if ((await stored(() => openIncidents(db))).length > 0) advance(0.2);
    return vigie.mailbox.mails;
  };
  await expect.poll(mails, { interval: 300 }).not.toEqual([]);
}

/** The monitors count from the moment at which they notice a new setting. */
async function noticed(name, value) {
  const mark = db.selectFrom("monitor_marks").select("value").where("name", "=", name);
  await expect.poll(() => stored(() => mark.execute())).toEqual([{ value: expect.stringContaining(value) }]);
}

async function bothMonitorsSay(words) {
  for (const { output } of monitors) await expect.poll(() => output.stderr).toContain(`"msg":"${words}"`);
}

const outageOf = (part, server) => ({
  name: `the ${part} is down`,
  async cause() {
    await server().kill();
    await bothMonitorsSay(`the ${part} is down`);
    advance(3);
  },
  alert: new RegExp(`The ${part} is down.*\\(infrastructure_down\\)`, "s"),
  async cure() {
    await server().start();
    await bothMonitorsSay(`the ${part} answers again`);
    await letRepairLast();
  },
});

async function nextMail() {
  await expect.poll(() => vigie.mailbox.mails).not.toEqual([]);
  expect(vigie.mailbox.mails.map(({ subject }) => subject)).toHaveLength(1);
  return vigie.mailbox.mails.shift();
}

beforeAll(async () => {
  const cleanups = [];
  cleanUpWith((cleanup) => cleanups.unshift(cleanup));
  postgres = disposed(await startPostgres());
  vigie = await installation("services", { databaseUrl: postgres.url });
  const sources = SCHOOLS.map((key) => ({ key, url: `${vigie.site.url}/${key}`, autoPublish: key === "alba" }));
  healthy = { sources, alerts, providers: [vigie.provider], budget: {}, locale: "en" };
  vigie.configure(healthy);
  [fetcher, extractor, ...monitors] = await vigie.startServices(["fetcher", "extractor", "monitor", "monitor"]);
  db = await connectTo(postgres.url);
  bus = disposed(await openJetStream({ url: vigie.nats.url }, { db, clock, log }));
  return async () => {
    for (const cleanup of cleanups) await cleanup();
  };
}, 120_000);

test("a healthy run sends nothing", async () => {
  await repair();
  expect([vigie.takeSent().length, vigie.mailbox.mails, await openIncidents(db)]).toEqual([5, [], []]);
});

const FAILURES = [
  {
    name: "every provider is out of credit",
    cause: () => runWith(outOfCredit),
    alert: /0 of 5 pages read.*\(model_unavailable\).*credit balance is too low/s,
  },
  {
    name: "every answer is garbage",
    cause: () => runWith(() => ({ text: "Sorry, I cannot help with that." })),
    alert: /5 of 5 pages failed.*\(answers_unusable\)/s,
  },
  {
    name: "a fallback hides a provider with no credit",
    cause() {
      vigie.configure({ providers: [vigie.provider, { ...vigie.provider, name: "spare", model: "spare" }] });
      return runWith((sent) => (sent.body.model === "spare" ? readsEvents : outOfCredit)(sent));
    },
    alert: /Provider down: claude.*\(provider_down\)/s,
  },
  {
    name: "no site can be fetched",
    cause() {
      serve(() => ({ status: 404 }));
      return run();
    },
    alert: /5 of 5 pages unreachable.*\(fetch_failing\).*404/s,
  },
  {
    name: "one source stays broken",
    async cause() {
      vigie.site.pages.delete("/brio");
      for (let count = 0; count < 3; count++) await run();
    },
    alert: /\(source_stuck\).*brio.*404/s,
  },
  {
    name: "the list of sources was emptied",
    cause() {
      vigie.configure({ sources: [] });
      return run();
    },
    alert: /\(nothing_read\)/,
  },
  {
    name: "the sources are read and hold nothing",
    cause() {
      const sources = SCHOOLS.map((school) => ({ key: `${school}-home`, url: `${vigie.site.url}/${school}` }));
      serve((school) => agendaPage(school, [{ title: "Bal", start: "2026-03-13" }]));
      vigie.configure({ sources });
      return run();
    },
    alert: /Nothing found in 5 sources.*\(nothing_found\)/s,
  },
  {
    name: "the budget is running out",
    async cause() {
      vigie.configure({ budget: { monthlyUsd: (await monthSpend(db, clock(), "Europe/Zurich")) / 0.805 } });
      await run();
    },
    alert: /Warning.*\(budget\).*80%/s,
  },
  {
    name: "the extractor is dead",
    async cause() {
      await extractor.terminate();
      await expect.poll(await request()).toHaveProperty("sourcesFetched", 5);
      advance(16);
    },
    alert: /5 of 5 pages lost.*\(run_incomplete\)/s,
    cure: async () => ([extractor] = await vigie.startServices(["extractor"])),
  },
  {
    name: "the fetcher is dead",
    async cause() {
      await fetcher.terminate();
      await request();
      advance(16);
    },
    alert: /the fetcher never answered.*\(run_incomplete\)/s,
    cure: async () => ([fetcher] = await vigie.startServices(["fetcher"])),
  },
  {
    name: "the cron job stopped",
    async cause() {
      vigie.configure({ alerts: { ...alerts, expectRunEveryHours: 1 } });
      await noticed("expected_runs", ",1]");
      advance(80);
    },
    alert: /\(run_missing\).*The last one was on/s,
    async cure() {
      await run();
      vigie.configure(healthy);
    },
  },
  {
    name: "an edit broke the configuration",
    cause: () => vigie.configure({ locale: "swiss" }),
    alert: /\(config_invalid\).*vigie\.yaml, line \d+: locale/s,
    cure() {
      vigie.configure(healthy);
      return letRepairLast();
    },
  },
  outageOf("bus", () => vigie.nats),
  outageOf("database", () => postgres),
];

test.each(FAILURES)("one alert, then one recovery, when $name", async ({ cause, alert, cure = repair }) => {
  await cause();
  expect((await nextMail()).text).toMatch(alert);
  await cure();
  expect((await nextMail()).subject).toMatch(/^\[Vigie\] Resolved: [^(]+$/);
  expect(await stored(() => openIncidents(db))).toEqual([]);
});

test("an alert that the mail server refuses fails the command, and is sent once it can be", async () => {
  vigie.mailbox.refusing = true;
  serve((school) => agendaPage(school, party(school, "Salle des fêtes (annulé)")));
  const { verdict, code, stderr } = await vigie.run();
  expect([verdict, code, stderr]).toEqual(["healthy", 1, expect.stringContaining("could not be delivered")]);
  vigie.mailbox.refusing = false;
  advance(0.5);
  expect((await nextMail()).text).toMatch(/1 published event changed.*Bal alba, Sat.* 13 Mar 2027, 20:30: cancelled/s);
});

test("the digest lists what waits for review, and a rebuild sends nothing", async () => {
  const sent = vigie.model.requests.length;
  const { json, code } = await vigie.vigie("rebuild", "--json");
  expect([code, json.runs > 20, json.openRuns, vigie.model.requests.length]).toEqual([0, true, 0, sent]);

  vigie.configure({ alerts: { ...alerts, digest: "daily" }, locale: "fr" });
  await noticed("digest", "0 8");
  advance(24 * 60);
  const { subject, text } = await nextMail();
  expect(subject).toBe("[Vigie] 4 fiches en attente de relecture");
  expect(text).toContain("- Bal brio : sam. 13 mars 2027, 20:30 · brio");
});
