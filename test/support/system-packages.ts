import { execFileSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { delimiter, dirname, join } from "node:path";

const children = (folder) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);

function debianMirror() {
  const sources = ["/etc/apt/sources.list", ...children("/etc/apt/sources.list.d")].filter((path) => existsSync(path));
  const mirror = /\bhttps?:\/\/\S+\/debian\b(?=\/?\s)/.exec(
    sources.map((path) => readFileSync(path, "utf8").replace(/^#.*/gm, "")).join("\n"),
  );
  if (!mirror) throw new Error("This system has no Debian mirror; give a nats-server in NATS_SERVER_PATH instead.");
  return mirror[0];
}

/**
 * Downloads a system package and those it needs, and unpacks them into a folder that later runs reuse. It takes
 * no privileges and changes nothing on the system: apt is given a state folder of its own.
 */
function unpack(name, suite) {
  const target = join(tmpdir(), `vigie-test-${userInfo().uid}-${name}${suite ? `-${suite}` : ""}`);
  if (existsSync(target)) return target;
  console.error(`Fetching ${name} from the system's packages`);
  const work = mkdtempSync(`${target}-`);
  chmodSync(work, 0o755);
  for (const folder of ["lists/partial", "archives/partial", "root"])
    mkdirSync(join(work, folder), { recursive: true });
  const settings = [`Dir::State::Lists=${work}/lists`, `Dir::Cache=${work}`, "Debug::NoLocking=1"];
  if (suite) {
    writeFileSync(join(work, "sources.list"), `deb ${debianMirror()} ${suite} main\n`);
    settings.push(`Dir::Etc::SourceList=${work}/sources.list`, "Dir::Etc::SourceParts=-");
  }
  const apt = (...args) =>
    execFileSync("apt-get", ["-qq", ...settings.flatMap((setting) => ["-o", setting]), ...args], {
      cwd: join(work, "archives"),
      stdio: ["ignore", "ignore", "pipe"],
    });
  try {
    try {
      apt("update");
    } catch (error) {
      // One broken third-party source fails the update, though the lists that matter may have arrived.
      console.error(`apt-get update: ${error.stderr ?? error.message}`);
    }
    // Another release's libraries would not suit this system, so only a program that needs none is taken from there.
    if (suite) apt("download", name);
    else apt("install", "--download-only", "--reinstall", "--no-install-recommends", "--yes", name);
    for (const file of children(join(work, "archives")).filter((path) => path.endsWith(".deb"))) {
      execFileSync("dpkg", ["-x", file, join(work, "root")]);
    }
    if (!existsSync(target)) renameSync(join(work, "root"), target);
  } catch (error) {
    throw new Error(`The tests need ${name}. Install it, or start Docker: apt could not fetch it.`, { cause: error });
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
  return target;
}

/** A program of the machine, or else of the named package; with the environment that it needs. */
function program(name, packageName, foldersUnder) {
  const within = (folders) => folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  const installed = within([...foldersUnder("/"), ...process.env.PATH.split(delimiter)]);
  if (installed) return { path: installed, env: process.env };
  const root = unpack(packageName);
  const libraries = [...children(join(root, "usr/lib")), ...children(join(root, "lib"))].filter((path) =>
    path.endsWith("-linux-gnu"),
  );
  const path = within(foldersUnder(root));
  if (!path) throw new Error(`The ${packageName} package holds no ${name}`);
  const LD_LIBRARY_PATH = libraries.flatMap((folder) => [folder, join(folder, "pulseaudio")]).join(delimiter);
  return { path, env: { ...process.env, LD_LIBRARY_PATH } };
}

/** The machine's, or that of NATS_SERVER_PATH, or that of the Debian release named in NATS_DEBIAN_SUITE. */
export function natsProgram() {
  const suite = process.env.NATS_DEBIAN_SUITE;
  if (suite) return { path: join(unpack("nats-server", suite), "usr/sbin/nats-server"), env: process.env };
  if (process.env.NATS_SERVER_PATH) return { path: process.env.NATS_SERVER_PATH, env: process.env };
  return program("nats-server", "nats-server", (root) => [join(root, "usr/sbin"), join(root, "usr/bin")]);
}

export function postgresPrograms() {
  const versions = (root) => children(join(root, "usr/lib/postgresql")).map((version) => join(version, "bin"));
  const { path, env } = program("initdb", "postgresql", versions);
  return { initdb: path, postgres: join(dirname(path), "postgres"), env };
}

export function chromiumProgram() {
  if (process.env.CHROMIUM_PATH) return { path: process.env.CHROMIUM_PATH, env: process.env };
  return program("chromium", "chromium", (root) => [join(root, "usr/lib/chromium")]);
}
