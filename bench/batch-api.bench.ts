// Short documents through a Batch API, all of them pending at once: time and memory.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { answerWith } from "@vigie/scripted";
import { parse } from "yaml";
import { startBatchModel } from "../test/support/batch-model.ts";
import { disposed } from "../test/support/fixtures.ts";
import { grouping, MODES, timedInstallation, timedRun } from "./support/measure.ts";

const EXAMPLE = parse(readFileSync(new URL("../examples/reviews/vigie.yaml", import.meta.url), "utf8"));
const classify = (request) => answerWith(request, () => [{ sentiment: "neutral", topic: "other", needsReply: false }]);

async function readAll(mode, count) {
  const vigie = await timedInstallation(mode);
  const batches = disposed(await startBatchModel(classify));
  const rows = Array.from({ length: count }, (_, row) => `${row},Order ${row}: the saddle came a week late.\n`);
  writeFileSync(join(vigie.folder, "reviews.csv"), `id,text\n${rows.join("")}`);
  vigie.configure({
    ...EXAMPLE,
    providers: [{ ...vigie.provider, baseUrl: batches.url }],
    tasks: { reviews: { ...EXAMPLE.tasks.reviews, batchApi: true } },
  });
  const sent = () =>
    batches
      .sent()
      .flat()
      .reduce((sum, { documents }) => sum + documents.length, 0);
  batches.intercept = (_step, carryOut) => {
    batches.holding = sent() < count;
    return carryOut();
  };
  const run = await timedRun(vigie);
  const { created } = run.report.records;
  if (created !== count || sent() !== count) throw new Error(`of ${count} rows, ${sent()} were sent, ${created} saved`);
  return { ...run, jobs: batches.jobs.length };
}

export default async function batchApi({ quick, figure, scoped }) {
  const [few, many] = quick ? [200, 2000] : [5000, 50_000];
  for (const [mode, name] of Object.entries(MODES)) {
    const small = await scoped(() => readAll(mode, few));
    figure(`${name}: ${grouping(few)} rows`, few / small.seconds, { unit: "rows/s" });
    const large = await scoped(() => readAll(mode, many));
    figure(`${name}: ${grouping(many)} rows, in ${large.jobs} jobs`, many / large.seconds, { unit: "rows/s" });
    for (const [process, megabytes] of Object.entries(large.peaks)) {
      figure(`${name}: peak memory of the ${process}`, megabytes, { unit: "MB" });
      const times = megabytes / small.peaks[process];
      figure(`${name}: the ${process}'s against ${grouping(few)} rows`, times, { unit: "times", atMost: 2 });
    }
  }
}
