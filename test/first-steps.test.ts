import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnVigie } from "./support/command.ts";
import { temporaryFolder } from "./support/fixtures.ts";
import { installation } from "./support/installation.ts";
import { addSchools } from "./support/schools.ts";

test("the demo goes through its four days with no key, whatever the environment holds", async () => {
  const env = { NATS_URL: "nats://127.0.0.1:1", DATABASE_URL: "postgres://127.0.0.1:1/none" };
  const { code, stdout } = await spawnVigie(["demo"], { cwd: temporaryFolder(), env }).ended;
  const [introduction, ...days] = stdout.split(/^Day \d\. /m);
  expect(code).toBe(0);
  expect(introduction).toContain("The model is scripted");
  expect(days[0]).toMatch(/healthy.*5 +read, with records.*1 +read, nothing found/s);
  expect(days[1]).toMatch(/healthy.*5 +skipped/s);
  expect(days[2]).toMatch(/failed.*3 +not read.*Subject: .*credit balance is too low/s);
  expect(days[3]).toMatch(/healthy.*3 +read, with records.*3 new.*Subject: /s);
});

test("init writes files that run as they are, and never overwrites them", async () => {
  const vigie = await installation();
  addSchools(vigie, 1);
  const path = join(vigie.folder, "vigie.yaml");
  rmSync(path);
  expect((await vigie.vigie("run")).stderr).toContain("vigie init");
  expect((await vigie.vigie("init", `${vigie.site.url}/0`)).code).toBe(0);
  expect(statSync(join(vigie.folder, ".env")).mode & 0o777).toBe(0o600);

  const edited = `${readFileSync(path, "utf8")}fetch: { allowPrivate: 127.0.0.1 }\n`;
  writeFileSync(path, edited);
  vigie.env.ANTHROPIC_BASE_URL = vigie.model.url;
  expect(await vigie.run()).toMatchObject({ code: 0, records: { created: 2 } });
  expect((await vigie.vigie("init")).code).toBe(2);
  expect(readFileSync(path, "utf8")).toBe(edited);
});

test("a first run with no key fails, and ends with what to do", async () => {
  const { site } = await installation();
  site.pages.set("/agenda", "<h1>Agenda</h1><p>samedi 13 mars 2027, 20h30 : Bal, Grange</p>");
  const options = { cwd: temporaryFolder(), env: { VIGIE_ALLOW_PRIVATE: "127.0.0.1" } };
  const { code, stderr } = await spawnVigie(["run", `${site.url}/agenda`], options).ended;
  expect(code).toBe(1);
  expect(stderr).toMatch(/There is no model key. Put ANTHROPIC_API_KEY .* in .env, and run again.\n$/);
});

test("wrong usage exits 2 with the cause, and prints nothing on standard output", async () => {
  const vigie = await installation();
  addSchools(vigie, 1);
  vigie.configure({ schedule: "0 11 * * *", alerts: undefined });
  const cases = [
    [["run", "--source", "nobody", "--json"], /No source has the key "nobody".*school-0/],
    [["run", "school.example"], /not an address/],
    [["run", "--config", "missing.yaml"], /missing.yaml does not exist/],
    [["run", "--frce"], /unknown option/],
    [["service", "web"], /NATS_URL/],
    [["serve"], /line \d+: schedule: .*alerts: none/],
  ];
  for (const [index, { code, stdout, stderr }] of (
    await Promise.all(cases.map(([args]) => vigie.vigie(...args)))
  ).entries()) {
    expect([code, stdout, stderr]).toEqual([2, "", expect.stringMatching(cases[index][1])]);
  }
});
