// Pages a second with a model that answers at once, beside Crawlee; then ten times the pages.
import { grouping, MODES, realToday, timedInstallation, timedRun } from "./support/measure.ts";
import { runPeer } from "./support/peers.ts";
import { eventCount, requireOutcome, servePages, sourcesOf } from "./support/sites.ts";

const CONCURRENCIES = [8, 32];
const SERVICE_MEGABYTES = 300;

function requireEvents(who, found, pages) {
  if (found < eventCount(pages)) throw new Error(`${who} has ${found} of the ${eventCount(pages)} events`);
}

async function crawleeRate(pages) {
  const { model } = await timedInstallation("embedded");
  const rates = [];
  for (const concurrency of CONCURRENCIES) {
    const crawl = await runPeer("crawlee", { urls: pages.map(({ url }) => url), model, concurrency });
    const found = crawl.pages.reduce((sum, { events }) => sum + events, 0);
    requireEvents("Crawlee", found, pages);
    rates.push({ concurrency, rate: pages.length / crawl.seconds });
  }
  return rates;
}

async function vigieRun(mode, pages) {
  const vigie = await timedInstallation(mode);
  vigie.configure({ sources: sourcesOf(pages) });
  const run = await timedRun(vigie);
  requireOutcome(run.report, pages, "read");
  requireEvents("Vigie", run.report.records.created, pages);
  return run;
}

async function storeCreationSeconds() {
  const vigie = await timedInstallation("embedded");
  return (await vigie.timed("runs")).seconds - (await vigie.timed("runs")).seconds;
}

export default async function throughput({ corpus, quick, figure, scoped }) {
  const [few, many] = quick ? [60, 180] : [1000, 10_000];
  const goal = (limits) => (quick ? {} : limits);
  const pages = await servePages(many, { corpus, today: realToday() });
  const first = pages.slice(0, few);
  const unit = "pages/s";

  const rates = await scoped(() => crawleeRate(first));
  for (const { concurrency, rate } of rates)
    figure(`Crawlee, ${grouping(few)} ${corpus ? "saved" : "sample"} pages, ${concurrency} at once`, rate, { unit });
  const best = Math.max(...rates.map(({ rate }) => rate));
  figure("Creating the embedded store, once; not counted below", await scoped(storeCreationSeconds), { unit: "s" });

  const small = {};
  for (const [mode, name] of Object.entries(MODES)) {
    small[mode] = await scoped(() => vigieRun(mode, first));
    const rate = few / small[mode].seconds;
    figure(`${name}: ${grouping(few)} pages, ${grouping(small[mode].report.records.created)} records`, rate, { unit });
    figure(`${name}: times Crawlee's best`, rate / best, goal({ atLeast: 2 }));
  }
  for (const [mode, name] of Object.entries(MODES)) {
    const large = await scoped(() => vigieRun(mode, pages));
    const growth = { unit: "times", ...goal({ atMost: many / few }) };
    figure(`${name}: ${grouping(many)} pages`, many / large.seconds, { unit });
    figure(`${name}: time against ${grouping(few)} pages`, large.seconds / small[mode].seconds, growth);
    for (const [process, megabytes] of Object.entries(large.peaks)) {
      const atMost = mode === "services" ? SERVICE_MEGABYTES : undefined;
      figure(`${name}: peak memory of the ${process}`, megabytes, { unit: "MB", atMost });
      figure(
        `${name}: the ${process}'s against ${grouping(few)} pages`,
        megabytes / small[mode].peaks[process],
        growth,
      );
    }
  }
}
