import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { startPostgres, usesDocker } from "./servers.ts";
import { natsProgram } from "./system-packages.ts";

export default async function setup(project) {
  // A build of this run's own, inside the checkout so that it finds the dependencies.
  const build = resolve(`node_modules/.cache/vigie-${process.pid}`);
  process.env.VIGIE_TEST_PROGRAM = join(build, "vigie.js");
  const compile = () => void execFileSync(process.execPath, ["scripts/build.js", build], { stdio: "inherit" });
  compile();
  project.onTestsRerun(compile);
  if (!usesDocker()) natsProgram();
  const postgres = await startPostgres();
  process.env.VIGIE_TEST_POSTGRES = postgres.url;
  return async () => {
    await postgres.stop();
    rmSync(build, { recursive: true, force: true });
  };
}
