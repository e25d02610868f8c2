import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import pg from "pg";
import { freePort, localNats, localPostgres } from "./local-servers.ts";

/** Asked once, by the first process that needs to know; its children inherit the answer. */
export function usesDocker() {
  process.env.VIGIE_TEST_SERVERS ??=
    spawnSync("docker", ["info"], { timeout: 10_000 }).status === 0 ? "docker" : "local";
  return process.env.VIGIE_TEST_SERVERS === "docker";
}

function supervised(container, url) {
  const docker = async (command) => void spawnSync("docker", [command, container.getId()]);
  return { url, kill: () => docker("kill"), start: () => docker("start"), stop: () => container.stop() };
}

/** A throwaway server: `{ url, kill, start, stop }`. After `kill`, `start` brings it back with its port and data. */
export async function startNats(extraArgs = []) {
  if (!usesDocker() || process.env.NATS_SERVER_PATH || process.env.NATS_DEBIAN_SUITE) return localNats(extraArgs);
  const { GenericContainer, Wait } = await import("testcontainers");
  const port = await freePort();
  const container = await new GenericContainer("nats:2.15-alpine")
    .withCommand(["--jetstream", "--store_dir", "/data", ...extraArgs])
    .withExposedPorts({ container: 4222, host: port })
    .withWaitStrategy(Wait.forLogMessage("Server is ready"))
    .start();
  return supervised(container, `nats://${container.getHost()}:${port}`);
}

export async function startPostgres(options = {}) {
  if (!usesDocker()) return localPostgres(options);
  const { PostgreSqlContainer } = await import("@testcontainers/postgresql");
  const container = await new PostgreSqlContainer("postgres:17-alpine")
    .withCommand(["postgres", "-c", "max_connections=300"])
    .withExposedPorts({ container: 5432, host: await freePort() })
    .start();
  return supervised(container, container.getConnectionUri());
}

/** Creates an empty database on a server, and returns its address. */
export async function createDatabase(serverUrl) {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(`create database ${name}`);
  await client.end();
  return Object.assign(new URL(serverUrl), { pathname: name }).href;
}
