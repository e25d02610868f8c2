import { configSchema, pageRef, runIdAt, sourceSchema } from "@vigie/contracts";
import { applyReadings, taskOf } from "@vigie/records";
import { writeEvent } from "@vigie/scripted";
import { insertRows } from "@vigie/store";
import { disposed, log, testClock, testStore } from "../../../test/support/fixtures.ts";
import { startWeb } from "../src/index.ts";

export const TOKEN = "correct-horse-battery";
export const SCHOOL = "https://swing.example/agenda";

/** A page that lists events, and what a faithful model or parser makes of it. */
export function readingOf(config, now, { url = SCHOOL, events = [], parsed, records, task = "events", ...rest }) {
  const source = config.sources.find((each) => each.url === url) ?? sourceSchema.parse(url);
  const lines = events.map((event) => [writeEvent(event), event.url].filter(Boolean).join(" "));
  const answers = records ?? events.map((event, at) => ({ evidence: lines[at].split(" : ")[0], ...event }));
  return {
    runId: runIdAt(now, "test"),
    page: pageRef(source.key, url),
    source,
    task: taskOf(config, task),
    timezone: config.timezone,
    fetchedAt: now,
    text: lines.join("\n\n"),
    imageHashes: [],
    found: parsed ? { by: "parser", events: parsed } : { by: "model", records: answers },
    sameInstructions: true,
    acceptBlind: false,
    ...rest,
  };
}

/** The row of a closed, full run. */
export function runRow(time, counts, verdict = "healthy") {
  const at = new Date(time);
  const { created = 0, ...outcomes } = counts;
  const pages = { read: 0, skipped: 0, failed: 0, unread: 0, unreachable: 0, lost: 0, ...outcomes };
  const total = Object.values(pages).reduce((sum, count) => sum + count);
  const [id, costUsd, records] = [runIdAt(at, "cron"), pages.read * 0.004, { created, updated: 0 }];
  const sentToModel = pages.read + pages.failed + pages.unread;
  const summary = { runId: id, verdict, sentToModel, pages: { total, ...pages }, records, alerts: [], costUsd };
  const closed = new Date(at.getTime() + 14_000);
  const times = { opened_at: at, started_at: at, last_event_at: closed, closed_at: closed };
  const tallies = { ...pages, ...records, read_by_model: pages.read, cost_usd: costUsd, pages_expected: total };
  return { id, scope: "full", trigger: "schedule", ...times, ...tallies, verdict, summary, unjudged: false };
}

/** The web service on a real store, with no socket. */
export async function testWeb(settings = {}, env = {}) {
  const [db, clock, published] = [await testStore(), testClock(), []];
  const state = { config: configSchema.parse({ timezone: "Europe/Zurich", sources: [SCHOOL], ...settings }) };
  const deps = {
    db,
    clock,
    log,
    env,
    token: TOKEN,
    config: async () => state,
    publish: async (event) => void published.push(event),
    metrics: async () => new Response("up 1\n"),
  };
  const web = disposed(await startWeb(deps));
  const visit = (path, { peer = "127.0.0.1", ...init } = {}) =>
    web.fetch(new Request(`http://localhost${path}`, init), { incoming: { socket: { remoteAddress: peer } } });
  const owner = (path, init = {}) => visit(path, { ...init, headers: { authorization: `Bearer ${TOKEN}` } });
  const self = {
    db,
    clock,
    deps,
    published,
    web,
    visit,
    owner,
    text: async (path) => (await owner(path)).text(),
    json: async (path) => (await owner(path)).json(),
    post: (path, body) => owner(path, { method: "POST", body: JSON.stringify(body) }),
    submit: (path, fields) => owner(path, { method: "POST", body: new URLSearchParams(fields) }),
    read: (page) =>
      db.transaction().execute((trx) => applyReadings(trx, [readingOf(state.config, clock(), page)], { now: clock() })),
    addRuns: (rows) => insertRows(db, "runs", rows).execute(),
    records: async () => (await self.json("/api/records")).records,
    record: async (title) => (await self.records()).find((record) => record.title === title),
    /** Decides on the records with these titles, or on all. */
    async decide(action, ...titles) {
      const chosen = (await self.records()).filter(({ title }) => titles.length === 0 || titles.includes(title));
      return (await self.post("/api/decisions", { decisions: chosen.map(({ id }) => ({ id, action })) })).json();
    },
  };
  return self;
}
