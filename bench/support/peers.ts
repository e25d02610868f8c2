import { execFileSync } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onCleanup } from "../../test/support/cleanup.ts";
import { spawnVigie } from "../../test/support/command.ts";
import { temporaryFolder } from "../../test/support/fixtures.ts";
import { measured } from "./measure.ts";

const PEERS = join(import.meta.dirname, "../peers");

function install() {
  const changed = (file) => statSync(join(PEERS, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed("node_modules/.package-lock.json") >= changed("package-lock.json")) return;
  console.log("  Installing the peers in bench/peers");
  const args = ["ci", "--prefix", PEERS, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", args, { cwd: PEERS, stdio: ["ignore", "ignore", "inherit"] });
}

/** Has bench/peers/NAME.js read these addresses, in a process of its own. `pages` is what it printed for each. */
export async function runPeer(name, { urls, model, env, ...settings }) {
  install();
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, "job.json"), JSON.stringify({ urls, modelUrl: model.url, ...settings }));
  const { json: pages, ...result } = await measured(() => {
    const command = spawnVigie(["job.json"], { cwd, env, program: join(PEERS, `${name}.js`) });
    onCleanup(command.kill);
    return command;
  });
  if (pages.length !== urls.length)
    throw new Error(`${name} read ${pages.length} of ${urls.length} pages:\n${result.stderr.slice(-2000)}`);
  return { ...result, pages };
}
