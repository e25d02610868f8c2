import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { temporaryFolder } from "../../test/support/fixtures.ts";
import { configJsonSchema } from "../src/setup/config-json-schema.ts";
import { parseConfig } from "../src/setup/parse-config.ts";
import { loadSetup } from "../src/setup/setup.ts";

const CLEAN = "timezone: Europe/Zurich\nsources:\n  - url: https://a.example/\n    gate: soirées swing\n";

function setupOf(files, processEnv = {}) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return loadSetup({ config: join(folder, "vigie.yaml") }, { processEnv });
}

describe("a mistake names its line and its fix", () => {
  test.each([
    ["locale: fr\nsorces: []", /line 2: sorces: unknown key; did you mean "sources"/],
    ["fetch:\n  allow_private: []", /line 2: fetch.allow_private: .*"allowPrivate"/],
    ["sources:\n  - url: https://a.example\n    colour: red", /line 3: sources\[0\].colour: unknown key.*gate/],
    ["alerts:\n  email:\n    to: a@a.example\n    form: b@a.example", /line 4: alerts.email.form: .*"from"/],
    ["sources:\n  - https://a.example\n  - www.b.example", /line 3: sources\[1\].*https:\/\//],
    ["sources:\n  - https://a.example\n  - https://a.example/", /line 3: .*same key or address/],
    ["sources:\n  - { url: https://a.example, task: jobs }", /line 2: .*no task is named "jobs"/],
    ["sources:\n  - { url: https://a.example, select: 'div[' }", /line 2: sources\[0\].select/],
    ["sources:\n\t- https://a.example", /line 2: indent with spaces/],
    ["locale: en\nlocale: fr", /line 2: this key is given twice/],
    ["timezone: Zurich", /line 1: timezone: .*Europe\/Zurich/],
    ["locale: de", /line 1: locale: write one of: en, fr/],
    ["\nschedule: daily", /line 2: schedule: .*"0 11 \* \* \*"/],
    ["schedule: */5 * * * *", /line 1: .*in quotes/],
    ["budget:\n  monthlyUsd: $20", /line 2: budget.monthlyUsd: write a number/],
    ["providers:\n  - api: openai", /line 2: providers\[0\].model: is missing/],
    [
      "tasks:\n  t:\n    instructions: x\n    schema:\n      properties:\n        a: { not: { type: string }, type: number }",
      /line [4-6]: tasks.t.schema/,
    ],
    ["locale: en\ntimezone: “Europe/Zurich”", /line 2: these are curly quotes/],
    ["sources:\n  - url: https://a.example\n    select: “#events”", /line 3: these are curly quotes/],
    ["sources:\n  - url: https://a.example\n    select: #events\n    key: a", /line 3: select: "#" starts a comment/],
    ["sources:\n  - url: https://a.example\n    gate: the #1 dances", /line 3: gate: "#" starts a comment/],
    ["sources:\n  - https://a.example/a\n    https://b.example", /line 2: .*two addresses/],
    ["sources:\n  - https://a.example\n    gate: swing", /line 2: .*"- url: ADDRESS"/],
    ["sources:\n  - https://a.example\n  -", /line 3: sources\[1\]: is empty/],
    ["budget: 20", /line 1: budget: .*monthlyUsd/],
    ["alerts: no", /line 1: alerts: give email or webhook/],
    ["- https://a.example", /line 1: the file: write keys with values/],
  ])("%j", async (text, message) => {
    await expect(parseConfig(text, "vigie.yaml")).rejects.toMatchObject({
      name: "UsageError",
      message: expect.stringMatching(message),
    });
  });
});

test.each([
  ["Windows line ends and a byte-order mark", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["no-break and zero-width spaces", CLEAN.replaceAll(" ", "\u00a0").replace("example/", "example/\u200b")],
  ["a fragment after an address", CLEAN.replace("example/", "example/#agenda")],
  ["carriage returns alone", `# Agenda\n${CLEAN}`.replaceAll("\n", "\r")],
  ["a zone in lower case", CLEAN.replace("Europe/Zurich", "europe/zurich")],
  ["a comment after a gate", CLEAN.replace("swing", "swing # for now")],
  ["a document marker and a key with nothing under it", `---\n${CLEAN}providers:\n  # - gemini\n`],
])("a file with %s is the same as a clean one", async (_, text) => {
  expect((await setupOf({ "vigie.yaml": text })).config).toEqual((await setupOf({ "vigie.yaml": CLEAN })).config);
});

test.each(["latin1", "utf16le"])("a file saved as %s is refused by name, not misread", async (encoding) => {
  const text = encoding === "latin1" ? CLEAN : `\ufeff${CLEAN}`;
  await expect(setupOf({ "vigie.yaml": Buffer.from(text, encoding) })).rejects.toThrow(/vigie.yaml is not UTF-8/);
});

test(".env is read as people write it, under the real environment", async () => {
  const files = { "vigie.yaml": CLEAN, ".env": '\ufeffexport A = "one two"\r\nB=2 # note\r\nC=file\r\nNATS_URL=\r\n' };
  expect((await setupOf(files, { B: "", C: "real" })).env).toEqual({ A: "one two", B: "2", C: "real" });
});

test("a rendered page keeps its fragment, which its scripts may route by", async () => {
  const { sources } = await parseConfig("sources: [{ url: 'https://a.example/#/agenda', render: true }]", "vigie.yaml");
  expect(sources[0].url).toBe("https://a.example/#/agenda");
});

test.each([
  ["SMTP_URL=smtps://me:hunter#2@mail.example", /"#" would cut/],
  ["ANTHROPIC_API_KEY=“hunter2”", /curly quotes/],
  ["hunter2", /NAME=value/],
])("%s in .env is refused by its line, and not quoted", async (line, cause) => {
  const files = { "vigie.yaml": CLEAN, ".env": `# it's a="note\nA="one#\ntwo"\n${line}\n` };
  const { message } = await setupOf(files).catch((error) => error);
  expect(message).toMatch(/^[^\n]*\.env, line 4: [^\n]*$/);
  expect(message).toMatch(cause);
  expect(message).not.toContain("hunter");
});

test("NATS without a database is refused", async () => {
  await expect(setupOf({ "vigie.yaml": CLEAN }, { NATS_URL: "nats://127.0.0.1" })).rejects.toThrow(
    /set both, or neither/,
  );
});

test("an edit applies, and a broken edit keeps the last good configuration and says why", async () => {
  const setup = await setupOf({ "vigie.yaml": CLEAN });
  writeFileSync(setup.configPath, `${CLEAN}locale: fr\n`);
  expect(await setup.currentConfig()).toEqual({ config: { ...setup.config, locale: "fr" } });
  writeFileSync(setup.configPath, `${CLEAN}locale: [\n`);
  expect(await setup.currentConfig()).toEqual({
    config: { ...setup.config, locale: "fr" },
    problem: expect.stringContaining("line"),
  });
});

test("the JSON Schema for editors takes short forms and refuses unknown keys", () => {
  const schema = z.fromJSONSchema(configJsonSchema());
  const short = { providers: ["gemini"], sources: ["https://a.example", { url: "https://b.example", select: "main" }] };
  expect(schema.safeParse(short).error).toBeUndefined();
  expect(schema.safeParse({ sources: [{ url: "https://a.example", colour: "red" }] }).success).toBe(false);
});
