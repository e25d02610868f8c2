// The provider chain through the real SDKs, with its real timings, against loopback servers that misbehave.
import { configSchema } from "@vigie/contracts";
import { createLlm, monthSpend, providerStates, spendBy } from "@vigie/llm";
import { DAY_MS, systemClock } from "@vigie/runtime";
import { outOfCredit, startScriptedModel } from "@vigie/scripted";
import { migrate } from "@vigie/store";
import { ledgerEntry, newCallId, recordCalls } from "../packages/llm/src/spend/ledger.ts";
import { answers, errorOf, KEY, provider, question } from "../packages/llm/test/support.ts";
import { connectTo, disposed, emptyDatabaseUrl, log, testStore } from "../test/support/fixtures.ts";
import { agendaPage, installation } from "../test/support/installation.ts";

const env = { LLM_PASS: KEY };
const settingsOf = (providers, budget) => configSchema.parse({ budget, providers: providers.map((p) => p.config) });

/** Each replica takes as many pages at a time as an extractor would. Returns how many were read. */
async function readPages(stores, settings, pages) {
  let [taken, read] = [0, 0];
  const workers = stores.flatMap((db) => {
    const llm = disposed(createLlm({ db, clock: systemClock, log, env }));
    return Array.from({ length: llm.capacity(settings) }, async () => {
      while (taken++ < pages) if ((await llm.ask(question(settings))).kind === "answered") read++;
    });
  });
  await Promise.all(workers);
  return read;
}

const FAULTS = [
  () => errorOf(500, { message: "Internal error" }),
  () => errorOf(502, { message: "Bad gateway" }),
  () => errorOf(503, { message: "Unavailable" }),
  () => errorOf(529, { type: "overloaded_error", message: "Overloaded" }),
  () => errorOf(429, { message: "Too many requests" }),
  () => ({ status: 200, body: "<p>Please wait</p>", headers: { "content-type": "text/html" } }),
  () => (response) => response.destroy(),
];

async function randomFaults({ figure, quick }, count) {
  const pages = quick ? 500 : 5000;
  let failed = 0;
  // Drawn without replacement, 227 in each 1,000, so that no lucky run is easier than the stated rate.
  const urn = { calls: 0, faults: 0 };
  const flaky = () => {
    if (urn.calls === 0) Object.assign(urn, { calls: 1000, faults: 227 });
    if (Math.random() * urn.calls-- >= urn.faults) return answers();
    urn.faults--;
    return FAULTS[failed++ % FAULTS.length]();
  };
  const chain = await Promise.all(
    ["anthropic", "openai", "openai"].slice(0, count).map((api, index) => provider(`p${index}`, flaky, { api })),
  );
  const started = performance.now();
  const read = await readPages([await testStore()], settingsOf(chain), pages);
  const calls = chain.reduce((sum, { requests }) => sum + requests.length, 0);
  const goal = count === 1 ? (quick ? 99.5 : 99.9) : 100;
  figure(`${pages} pages read with ${count} failing at random`, (100 * read) / pages, { unit: "%", atLeast: goal });
  figure("  calls that failed", (100 * failed) / calls, { unit: "%" });
  figure("  time", (performance.now() - started) / 1000, { unit: "s" });
}

/** The server is a token bucket that holds one second's worth, and says when to come back. */
async function sharedRate({ figure, quick }) {
  const [pages, perSecond] = [quick ? 1000 : 5000, 100];
  const bucket = { tokens: perSecond, at: 0 };
  const accepted = [];
  const enforcing = () => {
    const now = performance.now();
    Object.assign(bucket, {
      tokens: Math.min(perSecond, bucket.tokens + ((now - bucket.at) * perSecond) / 1000),
      at: now,
    });
    if (bucket.tokens < 1) return errorOf(429, { message: "Too many requests" }, { "retry-after": "1" });
    bucket.tokens--;
    accepted.push(now);
    return answers();
  };
  const server = await provider("limited", enforcing, { requestsPerMinute: 60 * perSecond });
  const url = await emptyDatabaseUrl();
  const stores = await Promise.all([1, 2, 3, 4].map(() => connectTo(url)));
  await migrate(stores[0]);
  const read = await readPages(stores, settingsOf([server]), pages);
  const achieved = (1000 * (accepted.length - 1)) / (accepted.at(-1) - accepted[0]);
  figure(`Requests answered, from 4 replicas at ${60 * perSecond} a minute`, read, { atLeast: pages });
  figure("  answered 429", 100 * (1 - accepted.length / server.requests.length), { unit: "%", atMost: 0.99 });
  figure("  of the configured rate", (100 * achieved) / perSecond, { unit: "%", atLeast: 90 });
}

async function noCredit({ figure }) {
  const [pages, concurrency] = [42, 4];
  const vigie = await installation("services");
  const spare = disposed(await startScriptedModel());
  vigie.model.script = outOfCredit;
  const sources = Array.from({ length: pages }, (_, index) => {
    vigie.site.pages.set(
      `/${index}`,
      agendaPage(`École ${index}`, [{ title: `Bal ${index}`, start: "2027-04-10T20:30" }]),
    );
    return { url: `${vigie.site.url}/${index}`, gate: `events of school ${index}` };
  });
  const fallback = { name: "spare", api: "openai", model: "gpt-6-luna", baseUrl: `${spare.url}/v1` };
  vigie.configure({ sources, providers: [{ ...vigie.provider, concurrency }, fallback] });
  await vigie.startServices(["fetcher", "extractor", "extractor", "monitor"]);
  const report = await vigie.run();
  const name = `Calls to a provider with no credit, from 2 extractors of ${concurrency} slots`;
  figure(name, vigie.model.requests.length, { atMost: 2 * concurrency });
  figure("  pages read by the fallback", report.pages.read, { atLeast: pages });
  figure("  provider_down alerts", report.alerts.filter(({ kind }) => kind === "provider_down").length, { atLeast: 1 });
}

async function overhead({ figure, quick }) {
  const db = await testStore("pglite");
  const pages = quick ? 500 : 2000;
  for (const budget of [undefined, { monthlyUsd: 1000 }]) {
    const settings = settingsOf([await provider("instant", answers)], budget);
    const started = performance.now();
    await readPages([db], settings, pages);
    const rate = (1000 * pages) / (performance.now() - started);
    figure(`Requests a second to an instant model on PGlite, ${budget ? "with a" : "with no"} budget`, rate, {
      atLeast: 100,
    });
  }
}

/** A year of 40 calls a day, and a run of 50,000 calls in the last month. */
async function reports({ figure, quick }) {
  const db = await testStore("pglite");
  const settings = configSchema.parse({ timezone: "Europe/Zurich", providers: ["anthropic", "gemini"] });
  const now = new Date("2027-12-31T18:00:00Z");
  const calls = (count, daysAgo, sourceOf) =>
    Array.from({ length: count }, (_, index) =>
      ledgerEntry({
        id: newCallId(),
        time: new Date(now - (daysAgo + 0.3) * DAY_MS + index * 1000),
        question: question(settings, { shares: [{ source: sourceOf(index), weight: 1 }] }),
        provider: settings.providers[0],
        result: "answered",
        retries: 0,
        latencyMs: 3000,
        usage: { inputTokens: 3000, outputTokens: 500 },
      }),
    );
  for (let day = 0; day < 365; day++)
    await recordCalls(
      db,
      calls(40, day, (index) => `school-${index}`),
    );
  for (let part = 0; part < (quick ? 5 : 50); part++)
    await recordCalls(
      db,
      calls(1000, 3, () => "reviews"),
    );
  const year = { from: "2027-01-01", to: "2028-01-01", timezone: settings.timezone };
  const queries = {
    "The month's spend and the providers' states": async () => [
      await monthSpend(db, now, settings.timezone),
      await providerStates(db, settings, env, now),
    ],
    "A year's spend by day": () => spendBy(db, { by: "day", ...year }),
    "A year's spend by source": () => spendBy(db, { by: "source", ...year }),
  };
  for (const [name, query] of Object.entries(queries)) {
    const times = [];
    for (let round = 0; round < 5; round++) {
      const started = performance.now();
      await query();
      times.push(performance.now() - started);
    }
    figure(`${name}, on PGlite (median)`, times.sort((a, b) => a - b)[2], { unit: "ms", atMost: 100 });
  }
}

export default async function providers(bench) {
  await bench.scoped(() => randomFaults(bench, 1));
  await bench.scoped(() => randomFaults(bench, 3));
  for (const part of [sharedRate, noCredit, overhead, reports]) await bench.scoped(() => part(bench));
}
