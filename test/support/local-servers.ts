import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { natsProgram, postgresPrograms } from "./system-packages.ts";

/** Below the range that the kernel hands to outgoing connections, so a port stays free while its server is down. */
export async function freePort() {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 20_000);
    const server = createServer().listen(port, "127.0.0.1");
    try {
      await once(server, "listening");
      await new Promise((closed) => server.close(closed));
      return port;
    } catch (error) {
      if (error.code !== "EADDRINUSE") throw error;
    }
  }
}

/** A server process that can be killed and started again on the same port and data. */
function supervise({ path, args, options, ready, folder, stopSignal }) {
  let child = null;
  const launch = () =>
    new Promise((started, failed) => {
      let output = "";
      child = spawn(path, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
      child.stderr.on("data", (chunk) => {
        output = (output + chunk).slice(-4000);
        if (output.includes(ready)) started();
      });
      child.on("error", failed).on("close", () => failed(new Error(`${path} did not start:\n${output}`)));
    });
  async function end(signal) {
    if (child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    await once(child, "exit");
  }
  return {
    async start() {
      // A killed Postgres leaves children that hold its memory for a moment.
      for (let tries = 1; ; tries++) {
        try {
          return await launch();
        } catch (error) {
          if (tries === 50) throw error;
          await sleep(200);
        }
      }
    },
    kill: () => end("SIGKILL"),
    async stop() {
      await end(stopSignal);
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export async function localNats(extraArgs = []) {
  const { path, env } = natsProgram();
  const [folder, port] = [mkdtempSync(join(tmpdir(), "vigie-nats-")), await freePort()];
  const args = ["--jetstream", "--store_dir", folder, "--addr", "127.0.0.1", "--port", `${port}`, ...extraArgs];
  const server = supervise({ path, args, options: { env }, ready: "Server is ready", folder, stopSignal: "SIGKILL" });
  await server.start();
  return { ...server, url: `nats://127.0.0.1:${port}` };
}

/** `durable` keeps fsync on, as a benchmark should. Tests kill processes, not the machine, and do without. */
export async function localPostgres({ durable = false } = {}) {
  const { initdb, postgres, env } = postgresPrograms();
  const [folder, port] = [mkdtempSync(join(tmpdir(), "vigie-postgres-")), await freePort()];
  // Postgres refuses to run as root.
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  const user = process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { ...env, LC_ALL: "C" } };
  execFileSync(initdb, ["-D", folder, "-U", "vigie", "-A", "trust", "-E", "UTF8", "--no-sync"], options);
  const settings = [`port=${port}`, "listen_addresses=127.0.0.1", "unix_socket_directories=", "max_connections=300"];
  const args = ["-D", folder, ...[...settings, `fsync=${durable}`].flatMap((setting) => ["-c", setting])];
  const ready = "ready to accept connections";
  const server = supervise({ path: postgres, args, options, ready, folder, stopSignal: "SIGQUIT" });
  await server.start();
  return { ...server, url: `postgres://vigie@127.0.0.1:${port}/postgres` };
}
