import { readFileSync } from "node:fs";
import { onCleanup } from "../../test/support/cleanup.ts";
import { spawnVigie } from "../../test/support/command.ts";
import { installation } from "../../test/support/installation.ts";
import { answersAnyone } from "./model.ts";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const grouping = (count) => count.toLocaleString("en");
export const realToday = () => new Date().toISOString().slice(0, 10);

/** The most memory that a live process has had resident, from Linux's /proc. Zero once it has exited. */
function peakMegabytes({ child }) {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
  } catch (error) {
    if (child.exitCode === null && child.signalCode === null) throw error;
    return 0;
  }
}

/** Starts a process and waits for it to exit well. Adds `seconds` and `megabytes` to its result. */
export async function measured(start) {
  const since = performance.now();
  const command = start();
  let megabytes = 0;
  const watch = setInterval(() => {
    megabytes = Math.max(megabytes, peakMegabytes(command));
  }, 50);
  const result = await command.ended.finally(() => clearInterval(watch));
  const seconds = (performance.now() - since) / 1000;
  if (result.code !== 0) {
    const said = `${result.stderr.slice(-2000)}${result.stdout.slice(0, 2000)}`;
    throw new Error(`${command.child.spawnargs.slice(2, 5).join(" ")} exited ${result.code}:\n${said}`);
  }
  return Object.assign(result, { seconds, megabytes });
}

/** An installation on the real clock, since the tests' movable one slows every date, whose model keeps no request. */
export async function timedInstallation(mode) {
  const vigie = await installation(mode);
  vigie.model.requests.push = () => 0;
  vigie.model.script = answersAnyone;
  return Object.assign(vigie, {
    spawn(...args) {
      const command = spawnVigie(args, { cwd: vigie.folder, env: vigie.env });
      onCleanup(command.kill);
      return command;
    },
    timed: (...args) => measured(() => vigie.spawn(...args)),
  });
}

const SERVICES = ["fetcher", "extractor", "monitor"];

/** One `vigie run`, with the store created and the services started beforehand. `peaks` is by process. */
export async function timedRun(vigie) {
  const services = await vigie.startServices(SERVICES);
  await vigie.timed("runs");
  const { json: report, seconds, megabytes } = await vigie.timed("run", "--json");
  const peaks = services.map((service, index) => [SERVICES[index], peakMegabytes(service)]);
  return { report, seconds, peaks: Object.fromEntries(services.length > 0 ? peaks : [["process", megabytes]]) };
}

export const MODES = { embedded: "Embedded", services: "NATS and Postgres" };
