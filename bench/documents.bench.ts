// Short documents from a file, with the task of examples/reviews: batching, resuming and memory.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { answerWith } from "@vigie/scripted";
import { parse } from "yaml";
import { grouping, MODES, realToday, timedInstallation, timedRun } from "./support/measure.ts";
import { caller, requestBuilder } from "./support/model.ts";
import { drawing } from "./support/pages/draw.ts";

const EXAMPLE = parse(readFileSync(new URL("../examples/reviews/vigie.yaml", import.meta.url), "utf8"));
const THINGS = ["saddle", "front light", "pannier", "helmet", "rear wheel", "lock", "chain", "child seat"];
const FATES = ["came a week late", "works perfectly", "broke in a month", "was fitted at once", "costs too much"];
const REMARKS = ["Thank you!", "Can I exchange it?", "I will be back.", "Nobody answers the phone.", ""];

const rowOf = (text) => /Order (\d+)/.exec(text)[1];

/** `onRequest` sees each request. Returns the installation and the texts of its file. */
async function withReviews(mode, count, onRequest = () => {}) {
  const vigie = await timedInstallation(mode);
  const { pick } = drawing("reviews");
  const review = (_, row) => `Order ${row}: the ${pick(THINGS)} ${pick(FATES)}. ${pick(REMARKS)}`.trim();
  const texts = Array.from({ length: count }, review);
  writeFileSync(join(vigie.folder, "reviews.csv"), `id,text\n${texts.map((text, row) => `${row},${text}\n`).join("")}`);
  vigie.configure(EXAMPLE);
  vigie.model.script = (request) => {
    onRequest(request);
    return answerWith(request, ({ text }) => [
      { sentiment: "neutral", topic: "other", needsReply: text.includes("?") },
    ]);
  };
  return { vigie, texts };
}

async function readAll(vigie, count) {
  const run = await timedRun(vigie);
  if (run.report.records.created !== count)
    throw new Error(`${run.report.records.created} of ${count} rows were saved`);
  return run;
}

async function batching(figure) {
  const requests = [];
  const { vigie, texts } = await withReviews("embedded", 200, (request) => requests.push(request));
  const inputTokens = () => requests.splice(0).reduce((sum, request) => sum + request.inputTokens, 0);
  await readAll(vigie, texts.length);
  figure("Requests for 200 short reviews", requests.length, { atMost: 12 });
  const batched = inputTokens();
  const [call, requestOf] = [caller(vigie.model), requestBuilder(vigie, "reviews")];
  for (const text of texts) await call(requestOf({ text }, realToday()));
  const alone = inputTokens();
  figure("Their input", batched, { unit: "tokens" });
  figure("The same, one a request", alone, { unit: "tokens" });
  figure("Times fewer input tokens", alone / batched, { atLeast: 5 });
}

async function resuming(count, figure) {
  let sent = [];
  let doomed = null;
  const { vigie } = await withReviews("embedded", count, ({ documents }) => {
    sent.push(...documents.map(({ text }) => rowOf(text)));
    if (sent.length >= count / 2) doomed?.kill();
  });
  doomed = vigie.spawn("run");
  await doomed.ended;
  doomed = null;
  const saved = new Set((await vigie.timed("records", "--json")).json.map(({ url }) => url.split("#")[1]));
  const unsaved = sent.filter((row) => !saved.has(row)).length;
  sent = [];
  const { records } = (await vigie.timed("run", "--json")).json;
  figure(`Rows saved when a run of ${grouping(count)} is killed midway`, saved.size, { atLeast: 1, atMost: count - 1 });
  figure("Of those, sent again by the next run", sent.filter((row) => saved.has(row)).length, { atMost: 0 });
  figure("Rows sent but not yet saved at the kill, and so paid for twice", unsaved);
  figure("Records after both runs", saved.size + records.created, { atLeast: count, atMost: count });
}

export default async function documents({ quick, figure, scoped }) {
  const [few, many] = quick ? [200, 2000] : [5000, 50_000];
  await scoped(() => batching(figure));
  await scoped(() => resuming(many, figure));
  for (const [mode, name] of Object.entries(MODES)) {
    const run = (count) => scoped(async () => readAll((await withReviews(mode, count)).vigie, count));
    const [small, large] = [await run(few), await run(many)];
    figure(`${name}: ${grouping(many)} rows`, many / large.seconds, { unit: "rows/s" });
    for (const [process, megabytes] of Object.entries(large.peaks)) {
      figure(`${name}: peak memory of the ${process}`, megabytes, { unit: "MB" });
      figure(`${name}: the ${process}'s against ${grouping(few)} rows`, megabytes / small.peaks[process], {
        unit: "times",
        atMost: 2,
      });
    }
  }
}
