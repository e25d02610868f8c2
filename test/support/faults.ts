import { setTimeout as sleep } from "node:timers/promises";
import { readsEvents } from "@vigie/scripted";
import { disposed } from "./fixtures.ts";
import { installation } from "./installation.ts";
import { seeded } from "./random.ts";
import { addSchools, schoolOf } from "./schools.ts";
import { startPostgres } from "./servers.ts";

const SERVICES = ["fetcher", "fetcher", "extractor", "extractor", "monitor"];
const KEY = /dummy-key-of-(\d+)/;

/**
 * Runs `pages` pages again and again, each time with a new event on every one, while services and servers are killed
 * with SIGKILL, until there have been `kills` of them. Returns what went wrong, as counts.
 */
export async function runUnderFaults({ pages, kills, seed, modelMs }) {
  const random = seeded(seed);
  const postgres = disposed(await startPostgres({ durable: true }));
  const vigie = await installation("services", { databaseUrl: postgres.url });
  const addEvent = addSchools(vigie, pages);
  Object.assign(vigie.env, { NATS_ACK_WAIT_SECONDS: "5", LOG_LEVEL: "warn" });

  // Each process has a key of its own, which tells the model who is calling.
  const processes = [];
  function spawn(name) {
    vigie.env.ANTHROPIC_API_KEY = `dummy-key-of-${processes.length}`;
    processes.push({ ...vigie.spawn("service", name), repeated: new Set() });
    return processes.at(-1);
  }
  const running = SERVICES.map(spawn);
  const victims = [
    ...SERVICES.map((name, index) => async () => {
      running[index].killed = true;
      await running[index].kill();
      running[index] = spawn(name);
    }),
    ...[vigie.nats, postgres].map((server) => async () => {
      await server.kill();
      await sleep(random() * 500);
      await server.start();
    }),
  ];

  const lastCall = new Map();
  vigie.model.script = async (request) => {
    vigie.model.requests.length = 0;
    const call = { caller: processes[KEY.exec(request.headers.authorization)[1]] };
    for (const school of request.documents.map(schoolOf)) {
      lastCall.get(school)?.caller.repeated.add(lastCall.get(school));
      lastCall.set(school, call);
    }
    await sleep(modelMs);
    return readsEvents(request);
  };

  const result = { runs: 0, kills: 0, unaccounted: 0, notRead: 0, problems: [] };
  for (let order = []; result.kills < kills; result.runs++) {
    if (result.runs > 0) addEvent(...Array(pages).keys());
    lastCall.clear();
    let report = null;
    const ended = vigie.run().then((value) => {
      report = value;
    });
    while (lastCall.size === 0 && !report) await sleep(20);
    // Kills stop once every page has reached the model, so that each falls while there is work in hand.
    for (; !report && result.kills < kills && lastCall.size < pages; result.kills++) {
      if (order.length === 0) order = victims.map((victim) => [random(), victim]).sort(([a], [b]) => a - b);
      await order.pop()[1]();
      await sleep(random() * 1500);
    }
    await ended;
    result.unaccounted += Math.abs(pages - report.results.length) + report.pages.lost;
    result.problems.push(...report.results.filter(({ outcome }) => outcome !== "read"));
    result.notRead += pages - report.pages.read;
  }

  const titles = (await vigie.vigie("records", "--json")).json.map(({ data }) => data.title);
  const repeatsOf = (some) => some.map(({ repeated }) => repeated.size);
  return {
    ...result,
    recordsLost: pages * (result.runs + 1) - new Set(titles).size,
    recordsDoubled: titles.length - new Set(titles).size,
    /** Requests that were made again although the extractor that made them was never killed. */
    repeatedWithoutCause: repeatsOf(processes.filter(({ killed }) => !killed)).reduce((a, b) => a + b, 0),
    mostRepeatedForOneKill: Math.max(0, ...repeatsOf(processes.filter(({ killed }) => killed))),
    diedByThemselves: processes
      .filter(({ killed, child }) => !killed && child.exitCode !== null)
      .map(({ output }) => output.stderr),
  };
}
