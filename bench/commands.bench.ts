// Every other command, and the main pages over HTTP, on a small embedded store and on a large one.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { grouping, realToday, timedInstallation } from "./support/measure.ts";
import { drawing } from "./support/pages/draw.ts";
import { newEvent } from "./support/pages/listing.ts";
import { requireOutcome, servePages, sourcesOf } from "./support/sites.ts";

const TOKEN = "dummy-token-of-the-benchmark";
const PATHS = [
  ...["/", "/review", "/sources", "/runs", "/api/records", "/api/status", "/metrics"],
  ...["/agenda", "/agenda.ics", "/agenda.json", "/agenda.rss"],
];

function writeCalendar(path, count) {
  const draw = drawing("import");
  const rows = Array.from({ length: count }, () => newEvent(draw, realToday()));
  writeFileSync(
    path,
    `title,start,venue\n${rows.map(({ title, start, venue }) => `${title},${start},${venue}\n`).join("")}`,
  );
}

/** Seconds by command, in an order in which each has something to work on. */
async function timeCommands(vigie, pages, times) {
  async function time(name, ...args) {
    const result = await vigie.timed(...(args.length > 0 ? args : name.split(" ")));
    times.set(`vigie ${name}`, result.seconds);
    return result;
  }
  const report = (await vigie.timed("run", "--json")).json;
  requireOutcome(report, pages, "read");
  const ids = (await time("records --json")).json.map(({ id }) => id);
  for (const line of ["records", "records --csv", "records --search milonga", "agenda", "costs", "runs", "doctor"])
    await time(line);
  await time("show ID", "show", ids[0]);
  await time("runs RUN", "runs", report.runId);
  await time("probe KEY", "probe", pages[0].key);
  await time("eval examples/eval", "eval", join(import.meta.dirname, "../examples/eval"));
  await time("reject ID", "reject", ids[0]);
  await time("undo");
  await time("approve, half of the records", "approve", ...ids.filter((_, index) => index % 2 === 1));
  await time("history");
  await time("run, nothing changed", "run");
  await time("replay RUN --force", "replay", report.runId, "--force");
  writeCalendar(join(vigie.folder, "calendar.csv"), ids.length >> 1);
  await time("import, half as many events as there are records", "import", "calendar.csv");
  await time("backup FILE", "backup", "copy");
  await time("restore FILE --replace", "restore", "copy", "--replace");
  await time("purge KEY --yes", "purge", pages[0].key, "--yes");
  return ids.length;
}

/** The first request for each, which no cache has seen. */
async function timePages(vigie, times) {
  vigie.env.VIGIE_TOKEN = TOKEN;
  const { url } = await vigie.start("serve");
  for (const path of PATHS) {
    const since = performance.now();
    const response = await fetch(url + path, { headers: { authorization: `Bearer ${TOKEN}` }, redirect: "manual" });
    await response.arrayBuffer();
    if (response.status !== 200) throw new Error(`GET ${path} answered ${response.status}`);
    times.set(`GET ${path}`, (performance.now() - since) / 1000);
  }
}

export default async function commands({ corpus, quick, figure, scoped }) {
  const sizes = quick ? [10] : [42, 1000];
  const pages = await servePages(sizes.at(-1), { corpus, today: realToday() });
  for (const size of sizes) {
    await scoped(async () => {
      const vigie = await timedInstallation("embedded");
      vigie.configure({ sources: sourcesOf(pages.slice(0, size)) });
      const times = new Map();
      const records = await timeCommands(vigie, pages.slice(0, size), times);
      await timePages(vigie, times);
      console.log(`  ${grouping(size)} pages, ${grouping(records)} records; slowest first`);
      for (const [name, seconds] of [...times].sort(([, a], [, b]) => b - a))
        figure(`  ${name}`, seconds * 1000, { unit: "ms" });
    });
  }
}
