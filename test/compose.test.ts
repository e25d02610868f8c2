import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { spawnVigie } from "./support/command.ts";
import { disposed } from "./support/fixtures.ts";
import { installation } from "./support/installation.ts";
import { freePort } from "./support/local-servers.ts";
import { addSchools } from "./support/schools.ts";

const read = (name) => readFileSync(new URL(`../${name}`, import.meta.url), "utf8");
const { services } = parse(read("docker-compose.yml").replace(/\$\{\w+:-([^}]*)\}/g, "$1"), { merge: true });

test("only the web page is published, on loopback, and an extractor can be scaled", () => {
  const published = Object.entries(services).flatMap(([name, { ports = [] }]) =>
    ports.map((port) => `${name} ${port}`),
  );
  expect(published).toEqual(["web 127.0.0.1:8080:8080"]);
  expect(services.extractor.container_name).toBeUndefined();
  for (const service of Object.values(services)) {
    expect(service).toMatchObject({
      restart: "unless-stopped",
      healthcheck: { test: expect.any(Array) },
      volumes: expect.any(Array),
    });
  }
  for (const stage of read("Dockerfile")
    .split(/^FROM base /m)
    .slice(1))
    expect(stage).toMatch(/^USER node$/m);
});

test("each service starts from the file's own command and environment, passes its health check, and does its part", async () => {
  const vigie = await installation("services");
  addSchools(vigie, 4);
  const { NATS_URL, DATABASE_URL, ANTHROPIC_API_KEY, SMTP_URL } = vigie.env;

  const started = ["fetcher", "extractor", "extractor", "monitor", "web"].map(async (name) => {
    const { command, environment, healthcheck } = services[name];
    expect([new URL(environment.NATS_URL).hostname, new URL(environment.DATABASE_URL).hostname]).toEqual([
      "nats",
      "postgres",
    ]);
    // What a container would get from its network, its volume and .env.
    const local = {
      NATS_URL,
      DATABASE_URL,
      HOST: "127.0.0.1",
      PORT: `${await freePort()}`,
      VIGIE_DATA_DIR: `${vigie.folder}/data`,
    };
    const env = { ANTHROPIC_API_KEY, SMTP_URL, ...environment, ...local };
    const service = spawnVigie(command, { cwd: vigie.folder, env });
    disposed({ stop: service.kill });
    await service.ready();
    await promisify(execFile)(process.execPath, healthcheck.test.slice(2), { env });
    return { name, service, url: `http://127.0.0.1:${env.PORT}` };
  });
  const running = await Promise.all(started);

  vigie.setTime(new Date());
  expect((await vigie.run()).pages).toMatchObject({ total: 4, read: 4 });
  expect((await fetch(`${running.at(-1).url}/health/crawl`)).status).toBe(200);
  expect(await Promise.all(running.map(async ({ service }) => (await service.terminate()).code))).toEqual([
    0, 0, 0, 0, 0,
  ]);
});
