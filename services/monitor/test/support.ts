import { text } from "node:stream/consumers";
import { inProcessBus } from "@vigie/bus";
import { configSchema, createEvent, pageRef, sha256 } from "@vigie/contracts";
import { startMonitor } from "@vigie/monitor";
import { startMailbox, startSite } from "@vigie/scripted";
import { deliveryOfRun, getRun, jsonContent, putContents } from "@vigie/store";
import { expect } from "vitest";
import { disposed, log, testClock, testStore } from "../../../test/support/fixtures.ts";

export const EMAIL = { to: "owner@example.org", from: "vigie@example.org" };
export const soon = (probe) => expect.poll(probe, { interval: 10 });

export const attempt = (provider, result, message) => ({
  provider,
  model: "m",
  result,
  message,
  calls: 1,
  latencyMs: 5,
});
const NO_CREDIT = [
  attempt("claude", "quota", "Your credit balance is too low"),
  attempt("gemini", "quota", "Quota exceeded"),
];

const BODIES = {
  read: {
    attempts: [attempt("claude", "answered")],
    costUsd: 0.25,
    records: { found: 1, created: 1, updated: 0 },
    notices: [],
    by: "model",
    cause: "new",
  },
  skipped: { savedUsd: 0.25 },
  failed: { attempts: [attempt("claude", "unusable", "not JSON")], costUsd: 0.25 },
  unread: { attempts: NO_CREDIT, costUsd: 0 },
  unreachable: {},
};

/**
 * The events of a run. A page is an outcome, or `{ outcome, source, path, ...fields of its event }`. Each has its own
 * source unless it names one. `lost` is a candidate with no outcome, and `silent` a source that never reports.
 */
export function runEvents(runId, time, specs, { scope = "full", dryRun = false, problem } = {}) {
  const pages = specs.map((spec, index) => {
    const { source = `s${index}`, path = "", ...rest } = typeof spec === "string" ? { outcome: spec } : spec;
    return { ...rest, page: pageRef(source, `https://${source}.example/${path}`) };
  });
  const keys = [...new Set(pages.map(({ page }) => page.source))];
  const sources = jsonContent(keys.map((key) => ({ key, url: `https://${key}.example/` })));
  const run = { configHash: sha256("config"), force: false, dryRun };
  const event = (type, subject, body) => createEvent(type, { runId, time, subject }, body);
  const start = { run, scope, trigger: "schedule", sourcesHash: sources.hash, sourceCount: keys.length, problem };
  const events = [event("run.started", undefined, { ...start, idleSeconds: 900 })];
  const counts = new Map();
  for (const { outcome, page, ...fields } of pages.filter(({ outcome }) => outcome !== "silent")) {
    counts.set(page.source, (counts.get(page.source) ?? 0) + 1);
    const candidate = { run, page, snapshotHash: sha256(page.id), fetchedAt: time.toISOString(), notes: [] };
    if (outcome !== "unreachable") events.push(event("page.candidate", page.id, candidate));
    const body = { page, reason: `was ${outcome}`, notes: [], ...BODIES[outcome], ...fields };
    if (outcome !== "lost") events.push(event(`page.${outcome}`, page.id, body));
  }
  for (const [source, count] of counts)
    events.push(event("source.fetched", source, { source, pages: count, notes: [] }));
  return { events, sources };
}

/** Records what is posted to `/hook` and requested at `/beat`. Set `status` to make it fail. */
export async function startReceiver() {
  const receiver = { posts: [], beats: 0, status: 200 };
  const site = disposed(
    await startSite({
      async "/hook"(request, response) {
        const body = await text(request);
        if (receiver.status === 200) receiver.posts.push({ body, headers: request.headers, method: request.method });
        response.writeHead(receiver.status, { location: "/beat" }).end(`Cannot POST ${request.url}`);
      },
      "/beat"(_request, response) {
        if (receiver.status === 200) receiver.beats += 1;
        response.writeHead(receiver.status).end();
      },
    }),
  );
  return Object.assign(receiver, { url: site.url });
}

/** A monitor on a real store and a real mail server, whose runs the test makes up. Its clock stands still. */
export async function monitored({ settings = {}, resident = false, store, start = true } = {}) {
  const [db, mailbox, clock] = [store ?? (await testStore()), disposed(await startMailbox()), testClock()];
  let count = 0;
  const self = {
    db,
    clock,
    mailbox,
    env: { SMTP_URL: mailbox.url },
    bus: inProcessBus({ db, clock, log }),
    problem: undefined,
    configure(changes) {
      self.config = configSchema.parse({ timezone: "Europe/Zurich", alerts: { email: EMAIL }, ...changes });
    },
    deps: () => ({ ...self, log, config: async () => ({ config: self.config, problem: self.problem }) }),
    start: async (changes) => disposed(await startMonitor({ ...self.deps(), resident, ...changes })),
    subjects: () => mailbox.mails.splice(0).map((mail) => mail.subject.replace("[Vigie] ", "")),
    /** Publishes a run's events, a minute after the last, and resolves once they are tallied. */
    async publish(specs, { runId = `run-${++count}`, ...options } = {}) {
      clock.advance({ minutes: 1 });
      const { events, sources } = runEvents(runId, clock(), specs, options);
      await putContents(db, [sources], clock());
      await Promise.all(events.map(self.bus.publish));
      await soon(() => self.bus.backlog("monitor")).toEqual({ waiting: 0, inHand: 0 });
      return runId;
    },
    /** The summary, once the run is judged and its messages were tried. */
    async closed(runId, revision = 1) {
      const row = db.selectFrom("runs").select("revision").where("id", "=", runId);
      await soon(() => row.executeTakeFirst()).toEqual({ revision });
      await soon(async () => (await deliveryOfRun(db, runId)).untried).toBe(0);
      const { summary } = await getRun(db, runId);
      return { ...summary, kinds: summary.alerts.map(({ kind }) => kind) };
    },
    async run(specs, options) {
      const runId = await self.publish(specs, options);
      if (specs.some((spec) => ["lost", "silent"].includes(spec.outcome ?? spec))) clock.advance({ minutes: 15 });
      return self.closed(runId);
    },
    async history(type) {
      const events = [];
      for await (const event of self.bus.history()) if (event.type.startsWith(type)) events.push(event);
      return events;
    },
  };
  self.configure(settings);
  if (start) self.monitor = await self.start();
  return self;
}
