import { configSchema } from "@vigie/contracts";
import { applyReadings } from "@vigie/records";
import { insertRows } from "@vigie/store";
import { disposed, log, testClock, testStore } from "../../../test/support/fixtures.ts";
import { startWeb } from "../src/index.ts";
import { readingOf, SCHOOL, TOKEN } from "./samples.ts";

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
    health: async () => Response.json({ ok: false }, { status: 503 }),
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
