// Pages a second with a model that answers at once, beside Crawlee; then ten times the pages.
import { grouping, MODES, median, realToday, timedInstallation, timedRun } from "./support/measure.ts";
import { runPeer } from "./support/peers.ts";
import { eventCount, requireOutcome, servePages, sourcesOf } from "./support/sites.ts";

const CONCURRENCIES = [8, 32];
const ROUNDS = 5;
const SERVICE_MEGABYTES = 300;

function requireEvents(who, found, pages) {
  if (found < eventCount(pages)) throw new Error(`${who} has ${found} of the ${eventCount(pages)} events`);
}

/** At the best of its concurrencies. */
async function crawleeSeconds(pages) {
  const { model } = await timedInstallation("embedded");
  const times = [];
  for (const concurrency of CONCURRENCIES) {
    const crawl = await runPeer("crawlee", { urls: pages.map(({ url }) => url), model, concurrency });
    const found = crawl.pages.reduce((sum, { events }) => sum + events, 0);
    requireEvents("Crawlee", found, pages);
    times.push(crawl.seconds);
  }
  return Math.min(...times);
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

  // A shared machine's speed drifts within minutes, so each is compared with the Crawlee of its own round.
  const rounds = [];
  while (rounds.length < (quick ? 1 : ROUNDS)) {
    const embedded = await scoped(() => vigieRun("embedded", first));
    const crawlee = await scoped(() => crawleeSeconds(first));
    rounds.push({ embedded, crawlee, services: await scoped(() => vigieRun("services", first)) });
  }
  const crawleeRate = median(rounds.map(({ crawlee }) => few / crawlee));
  figure(`Crawlee, ${grouping(few)} ${corpus ? "saved" : "sample"} pages`, crawleeRate, { unit });
  figure("Creating the embedded store, once; not counted below", await scoped(storeCreationSeconds), { unit: "s" });

  for (const [mode, name] of Object.entries(MODES)) {
    const seconds = median(rounds.map((round) => round[mode].seconds));
    const ratios = rounds.map((round) => round.crawlee / round[mode].seconds);
    const each = ratios.map((ratio) => ratio.toFixed(2)).join(", ");
    figure(
      `${name}: ${grouping(few)} pages, ${grouping(rounds[0][mode].report.records.created)} records`,
      few / seconds,
      {
        unit,
      },
    );
    figure(`${name}: times Crawlee's best, median of ${each}`, median(ratios), goal({ atLeast: 2 }));
  }
  for (const [mode, name] of Object.entries(MODES)) {
    const before = await scoped(() => vigieRun(mode, first));
    const large = await scoped(() => vigieRun(mode, pages));
    const after = await scoped(() => vigieRun(mode, first));
    const growth = { unit: "times", ...goal({ atMost: many / few }) };
    figure(`${name}: ${grouping(many)} pages`, many / large.seconds, { unit });
    figure(
      `${name}: time against ${grouping(few)} pages`,
      (2 * large.seconds) / (before.seconds + after.seconds),
      growth,
    );
    for (const [process, megabytes] of Object.entries(large.peaks)) {
      const atMost = mode === "services" ? SERVICE_MEGABYTES : undefined;
      figure(`${name}: peak memory of the ${process}`, megabytes, { unit: "MB", atMost });
      figure(`${name}: the ${process}'s against ${grouping(few)} pages`, megabytes / before.peaks[process], growth);
    }
  }
}
