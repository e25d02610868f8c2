// Runs each bench/NAME.bench.ts. Its default export is given `{ corpus, quick, figure, scoped }`, and reports through
// `figure(name, value, { unit, atLeast, atMost })`. It may use the fixtures of test/support.
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { cleanUpWith } from "../test/support/cleanup.ts";
import { startPostgres } from "../test/support/servers.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { corpus: { type: "string" }, quick: { type: "boolean", default: false } },
});
const all = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const unknown = positionals.filter((name) => !all.includes(name));
if (unknown.length > 0) {
  console.error(`No benchmark is named ${unknown.join(", ")}. There are: ${all.join(", ")}`);
  process.exit(2);
}

const cleanups = [];
cleanUpWith((cleanup) => cleanups.push(cleanup));

/** Runs `work`, then cleans up the fixtures that it asked for. */
async function scoped(work) {
  const depth = cleanups.length;
  try {
    return await work();
  } finally {
    while (cleanups.length > depth) await cleanups.pop()();
  }
}

const missed = [];
function figure(name, value, { unit = "", atLeast, atMost } = {}) {
  const shown = (number) => number.toLocaleString("en", { maximumFractionDigits: Math.abs(number) < 100 ? 2 : 0 });
  const goals = [
    atLeast !== undefined && `at least ${shown(atLeast)}`,
    atMost !== undefined && `at most ${shown(atMost)}`,
  ];
  const goal = goals.filter(Boolean).join(", ");
  const met = value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity);
  if (!met) missed.push(name);
  console.log(
    `  ${name.padEnd(78)} ${`${shown(value)} ${unit}`.trim()}${goal && `  (${met ? "met" : "MISSED"}: ${goal})`}`,
  );
}

const build = resolve(`node_modules/.cache/vigie-${process.pid}`);
execFileSync(process.execPath, ["scripts/build.js", build], { stdio: "inherit" });
const postgres = await startPostgres({ durable: true });
Object.assign(process.env, { VIGIE_TEST_PROGRAM: join(build, "vigie.js"), VIGIE_TEST_POSTGRES: postgres.url });
console.log(`Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model}. The model is scripted.`);
try {
  const corpus = values.corpus && resolve(process.env.INIT_CWD ?? ".", values.corpus);
  for (const name of positionals.length > 0 ? positionals : all) {
    console.log(`\n${name}`);
    const { default: benchmark } = await import(`./${name}.bench.ts`);
    await scoped(() => benchmark({ corpus, quick: values.quick, figure, scoped }));
  }
} finally {
  await postgres.stop();
  rmSync(build, { recursive: true, force: true });
}
if (missed.length > 0) console.log(`\nGoals missed: ${missed.join("; ")}`);
process.exitCode = missed.length > 0 ? 1 : 0;
