// Every page, feed and API route, through HTTP and the real `vigie serve`, on a store that has worked for a year.
import { join } from "node:path";
import { configSchema, pageRef } from "@vigie/contracts";
import { applyReadings, decide, listRecords } from "@vigie/records";
import { addDays, pause } from "@vigie/runtime";
import { contentOf, databaseOn, insertRows, migrate, openPglite, putContents } from "@vigie/store";
import { sql } from "kysely";
import { recordCalls } from "../packages/llm/src/spend/ledger.ts";
import { readingOf, runRow, TOKEN } from "../services/web/test/samples.ts";
import { connectTo, emptyDatabaseUrl } from "../test/support/fixtures.ts";
import { installation } from "../test/support/installation.ts";

const TODAY = "2027-03-01";
const NOW = new Date(`${TODAY}T10:00:00Z`);
const EVENTS_A_SOURCE = 500;
const DAYS_AHEAD = 20;
const KINDS = ["Bal", "Stage", "Milonga", "Pratique", "Concert", "Atelier", "Cours"];
const POSTER = contentOf(Buffer.concat([Buffer.from([0xff, 0xd8, 0xff]), Buffer.alloc(150_000, "poster")]));

/** A word that no other number gives, so that no two records look alike. */
const word = (number) =>
  [...`${(number * 7919) % 1_000_003}`].map((digit) => "ba ko li mu ne ra si to vu ze".split(" ")[digit]).join("");

/** Every tenth source is left unreviewed. The events run from a year ago to three weeks ahead; each source has a series. */
async function addRecords(db, config) {
  const then = new Date(addDays(TODAY, -365));
  for (const [place, { url }] of config.sources.entries()) {
    const events = Array.from({ length: EVENTS_A_SOURCE }, (_, number) => ({
      title: `${KINDS[number % KINDS.length]} ${word(place * EVENTS_A_SOURCE + number)}`,
      start: `${addDays(TODAY, Math.floor((number * (364 + DAYS_AHEAD)) / EVENTS_A_SOURCE) - 364)}T${10 + (number % 12)}:30`,
      venue: `Salle ${word(place)}`,
      price: "15 CHF",
      description: "Initiation gratuite une heure avant, bar et petite restauration sur place.",
      ...(number === 0 && { rule: "FREQ=WEEKLY" }),
    }));
    const reading = readingOf(config, then, { url, events });
    await db.transaction().execute((trx) => applyReadings(trx, [reading], { now: then }));
  }
  const events = [{ title: "Nuit du swing", start: `${TODAY}T21:00` }];
  const withPoster = readingOf(config, NOW, { url: "https://poster.example/", events, imageHashes: [POSTER.hash] });
  await db.transaction().execute((trx) => applyReadings(trx, [withPoster], { now: NOW }));
  const today = { now: NOW, timezone: config.timezone };
  for (const filter of [{ search: "nuit du swing" }, { needsReview: true, limit: 200 }]) {
    const { records } = await listRecords(db, { ...filter, ...today });
    await decide(
      db,
      records.map(({ id }) => ({ id, action: "approve" })),
      { now: NOW, actor: "web", config },
    );
  }
}

/** A run a day, in which a fifth of the pages are read. */
async function addRuns(db, { sources }) {
  const attempts = [{ provider: "claude", model: "claude-sonnet-5-6", result: "answered", calls: 1, latencyMs: 4000 }];
  const changes = { added: ["samedi 13 mars 2027, 20h30 : Bal"], removed: ["samedi 6 mars 2027, 20h30 : Bal"] };
  for (let day = -364; day <= 0; day += 1) {
    const time = new Date(`${addDays(TODAY, day)}T09:00:00Z`);
    const run = runRow(time, { read: sources.length / 5, skipped: (sources.length * 4) / 5, created: 270 });
    const pages = sources.map(({ key, url }, place) => ({
      run_id: run.id,
      page_id: pageRef(key, url).id,
      source: key,
      url,
      time,
      ...((place + day) % 5 === 0
        ? { outcome: "read", reason: "12 records (the page changed)", attempts, changes, cost_usd: 0.004 }
        : { outcome: "skipped", reason: "Unchanged since its last reading", attempts: [], changes: null, cost_usd: 0 }),
    }));
    await insertRows(db, "runs", [run]).execute();
    await insertRows(db, "run_pages", pages).execute();
    await recordCalls(db, pages.filter(({ outcome }) => outcome === "read").map(callOf));
    if (day < 0) continue;
    const states = pages.map(({ page_id, source, url, run_id, outcome }) => ({
      page_id,
      source,
      url,
      run_id,
      outcome,
    }));
    const fresh = { run_at: time, last_success_at: time, failure_streak: 0 };
    await insertRows(
      db,
      "page_states",
      states.map((state) => ({ ...state, ...fresh })),
    ).execute();
  }
}

function callOf({ run_id, page_id, source, time, cost_usd }) {
  const tokens = { input_tokens: 1500, cache_read_tokens: 0, cache_write_tokens: 0, output_tokens: 100 };
  const model = { provider: "claude", model: "claude-sonnet-5-6", work: "page", result: "answered", message: null };
  const cost = { cost_usd, cost_basis: "reported", discounted: false, shares: { [source]: 1 } };
  return {
    id: run_id + page_id,
    run_id,
    dry_run: false,
    time,
    retries: 0,
    latency_ms: 4000,
    ...model,
    ...tokens,
    ...cost,
  };
}

async function copyToEmbedded(from, folder) {
  const to = databaseOn(await openPglite(folder));
  await migrate(to);
  const { rows: tables } = await sql`select tablename from pg_tables
    where schemaname = 'public' and tablename ~ '^(record|run|page_states|llm_)'`.execute(from);
  for (const { tablename } of tables) {
    const rows = await from.selectFrom(tablename).selectAll().execute();
    for (let done = 0; done < rows.length; done += 5000) {
      await insertRows(to, tablename, rows.slice(done, done + 5000)).execute();
    }
  }
  return to;
}

async function measure(vigie, store, { figure, samples }) {
  vigie.env.VIGIE_TOKEN = TOKEN;
  const { url } = await vigie.start("serve");
  const init = { redirect: "manual", headers: { authorization: `Bearer ${TOKEN}` } };
  const json = async (path) => (await fetch(url + path, init)).json();
  async function timed(path, body) {
    const start = performance.now();
    const response = await fetch(url + path, { ...init, ...(body && { method: "POST", body }) });
    await response.arrayBuffer();
    if (response.status >= 400) throw new Error(`${path} answered ${response.status}`);
    return performance.now() - start;
  }
  async function percentile(name, request) {
    const times = [];
    for (let sample = 0; sample < samples; sample += 1) times.push(await request(sample));
    const p95 = times.sort((a, b) => a - b)[Math.ceil(samples * 0.95) - 1];
    figure(`${store}: ${name}, p95`, p95, { unit: "ms", atMost: 100 });
  }

  const { records } = await json(`/api/records?needsReview=true&limit=${samples}`);
  const { runs } = await json("/api/runs?limit=300");
  const names = { RECORD: records[0].id, RUN: runs[0].runId, OLD: runs.at(-1).runId, HASH: POSTER.hash };
  const paths = `/login / /review /review?page=2 /review?show=published /review?show=all&when=ended&page=300
    /review?show=all&when=ended&search=milonga /review?flag=any /review?show=all&source=school-1 /history /records/RECORD
    /runs /runs?before=OLD /runs/RUN /sources /source?key=school-1 /source?key=school-1&page=12
    /agenda /agenda.ics /agenda.rss /agenda.json /agenda.json?since=0 /agenda.json?since=2026-06-01 /posters/HASH
    /health/crawl /api/status /api/records /api/records?needsReview=true /api/records/RECORD /api/runs /api/runs/RUN
    /api/runs/RUN/pages /api/sources /api/openapi.json`.split(/\s+/);
  for (const path of paths) await percentile(path, () => timed(path.replace(/[A-Z]{3,}/, (name) => names[name])));

  const form = (sample, action) =>
    new URLSearchParams({ action, target: `${records[sample].version}:${records[sample].id}` });
  await percentile("POST /decisions", (sample) => timed("/decisions", form(sample, "approve")));
  const reject = (sample) => JSON.stringify({ decisions: [{ id: records[sample].id, action: "reject" }] });
  await percentile("POST /api/decisions", (sample) => timed("/api/decisions", reject(sample)));

  // The figures above for these four are of a kept answer. This is what the visitors wait who find none.
  figure(`${store}: upcoming published events`, (await json("/agenda.json")).records.length);
  for (const [place, path] of ["/agenda", "/agenda.ics", "/agenda.rss", "/agenda.json"].entries()) {
    vigie.setTime(`${addDays(TODAY, place + 1)}T10:00:00Z`);
    await pause(20);
    figure(`${store}: ${path}, first of a day`, await timed(path), { unit: "ms" });
    await timed("/api/decisions", JSON.stringify({ decisions: [{ id: records[place].id, action: "approve" }] }));
    figure(`${store}: ${path}, first after a change`, await timed(path), { unit: "ms" });
  }
}

export default async function benchmark({ quick, figure, scoped }) {
  const sources = Array.from({ length: quick ? 40 : 200 }, (_, place) => ({
    key: `school-${place}`,
    url: `https://school-${place}.example/agenda`,
    autoPublish: place % 10 !== 0,
  }));
  const config = configSchema.parse({ timezone: "Europe/Zurich", sources });
  const databaseUrl = await emptyDatabaseUrl();
  const postgres = await connectTo(databaseUrl);
  await migrate(postgres);
  await addRecords(postgres, config);
  await addRuns(postgres, config);
  figure("records stored", (await listRecords(postgres, { now: NOW, timezone: config.timezone, limit: 0 })).total);

  // The embedded store goes first, since it is copied from the other, which measuring changes.
  for (const store of ["embedded", "postgres"]) {
    await scoped(async () => {
      const vigie = await installation(store, { databaseUrl });
      vigie.configure({ sources });
      vigie.env.VIGIE_DATA_DIR = vigie.folder;
      const db = store === "embedded" ? await copyToEmbedded(postgres, join(vigie.folder, "store")) : postgres;
      await putContents(db, [POSTER], NOW);
      // As housekeeping, or Postgres itself, would have done during the year.
      await sql`vacuum analyze`.execute(db);
      if (store === "embedded") await db.destroy();
      await measure(vigie, store, { figure, samples: quick ? 20 : 60 });
    });
  }
}
