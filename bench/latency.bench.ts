// How long a person waits, start-up included, on the embedded store.
import { setTimeout as sleep } from "node:timers/promises";
import { readsEvents } from "@vigie/scripted";
import { median, realToday, timedInstallation } from "./support/measure.ts";
import { requireOutcome, servePages, sourcesOf } from "./support/sites.ts";

const PAGES = 42;
const MODEL_SECONDS = 2;

async function medianOf(times, measure) {
  const values = [];
  while (values.length < times) values.push(await measure());
  return median(values);
}

export default async function latency({ corpus, quick, figure }) {
  const pages = await servePages(PAGES, { corpus, today: realToday() });
  let vigie = null;
  async function run(outcome) {
    const { json, seconds } = await vigie.timed("run", "--json");
    requireOutcome(json, pages, outcome);
    return seconds;
  }
  async function firstRun() {
    vigie = await timedInstallation("embedded");
    vigie.configure({ sources: sourcesOf(pages) });
    vigie.model.script = (request) => sleep(MODEL_SECONDS * 1000, readsEvents(request));
    return run("read");
  }

  const first = await medianOf(quick ? 1 : 3, firstRun);
  figure(`First run of ${PAGES} pages, a model that takes ${MODEL_SECONDS} s, creating the store included`, first, {
    unit: "s",
    atMost: 4 * MODEL_SECONDS + 4,
  });
  const unchanged = await medianOf(quick ? 1 : 5, () => run("skipped"));
  figure("A run with nothing changed", unchanged, { unit: "s", atMost: 2 });
  const help = await medianOf(quick ? 3 : 11, async () => (await vigie.timed("--help")).seconds * 1000);
  figure("vigie --help", help, { unit: "ms", atMost: 150 });
}
