// Installs the dependencies unless they are there, so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const inRoot = (path) => new URL(`../${path}`, import.meta.url);
const manifestOf = (folder) => JSON.parse(readFileSync(inRoot(`${folder}/package.json`), "utf8"));
const { dependencies, devDependencies } = manifestOf(".");

const isInstalled = ([name, version]) =>
  existsSync(inRoot(`node_modules/${name}/package.json`)) && manifestOf(`node_modules/${name}`).version === version;

if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  console.error("Installing dependencies…");
  // Under `npm install --global` from git, npm's own settings would send them to the global folder.
  execSync("npm ci --include=dev --ignore-scripts --global=false --location=project --dry-run=false --loglevel=error", {
    cwd: inRoot("."),
    stdio: ["ignore", process.stderr, process.stderr],
  });
}
