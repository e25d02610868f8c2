import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { answerWith } from "@vigie/scripted";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { installation } from "./support/installation.ts";

/** The example's own files and settings, with the scripted model as its provider. */
async function example(name, recordsOf) {
  const vigie = await installation();
  cpSync(new URL(`../examples/${name}`, import.meta.url), vigie.folder, { recursive: true });
  vigie.configure(parse(readFileSync(join(vigie.folder, "vigie.yaml"), "utf8")));
  vigie.model.script = (request) => answerWith(request, ({ text }) => recordsOf(text));
  return vigie;
}

test("the reviews example publishes one record a row, and a second run sends nothing", async () => {
  const vigie = await example("reviews", (text) => [
    { sentiment: "neutral", topic: "other", needsReply: text.includes("?") },
  ]);
  expect(await vigie.run()).toMatchObject({ code: 0, verdict: "healthy", pages: { total: 12, read: 12 } });

  const { json: records } = await vigie.vigie("records", "--json");
  expect(records.map(({ status }) => status)).toEqual(Array(12).fill("published"));
  const toAnswer = records.filter(({ data }) => data.needsReply).map(({ url }) => url);
  expect(toAnswer.sort()).toEqual(["file:reviews.csv#r05", "file:reviews.csv#r09"]);

  vigie.takeSent();
  expect((await vigie.run()).pages.skipped).toBe(12);
  expect(vigie.takeSent()).toEqual([]);
});

test("the job adverts example queues each advert of each newsletter", async () => {
  const adverts = (text) =>
    [...text.matchAll(/^(.+) is looking for an? (.+?) in (\w+)/gm)].map(([, employer, role, town]) => ({
      employer,
      role,
      town,
      contract: "unstated",
    }));
  const vigie = await example("job-adverts", adverts);
  expect(await vigie.run()).toMatchObject({ code: 0, verdict: "healthy", pages: { read: 3 }, records: { created: 4 } });

  const { json: records } = await vigie.vigie("records", "--status", "pending", "--json");
  expect(records.map(({ data }) => data.role).sort()).toEqual([
    "Apprentice cabinetmaker",
    "Bicycle mechanic",
    "Pastry cook",
    "Site foreman",
  ]);
});
