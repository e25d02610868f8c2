import { configSchema } from "@vigie/contracts";
import { expect, test } from "vitest";
import { checkTasks, occurrences, taskOf } from "../src/index.ts";
import { calendar, codes, configOf } from "./support.ts";

const schema = {
  type: "object",
  required: ["role"],
  properties: {
    role: { type: "string" },
    salary: { type: "integer", minimum: 0 },
    tags: { type: "array", items: { enum: ["Remote", "junior"] } },
  },
};
const jobs = { instructions: "List the jobs.", schema, identity: "role" };
const config = configOf({
  events: { fields: { style: { enum: ["lindy hop"] } } },
  jobs,
  review: { ...jobs, identity: undefined, records: "one", review: false },
});

test("an event is taken with what providers do to it, and a bad one costs only itself", () => {
  const good = {
    title: " Bal ",
    start: "2027-03-13T20:30:00+01:00",
    evidence: "13 mars",
    venue: null,
    state: "Canceled",
    style: "Lindy Hop",
    extra: 1,
  };
  const { records, dropped } = taskOf(config, "events").validate([good, { title: "Stage", start: "bientôt" }, null]);
  expect(records).toEqual([
    { title: "Bal", start: "2027-03-13T20:30", evidence: "13 mars", state: "cancelled", style: "lindy hop" },
  ]);
  expect(dropped).toEqual([expect.stringContaining("Stage"), expect.stringContaining("no title")]);
  expect(taskOf(config, "events").validate([{}])).toHaveProperty("problem");
  expect(taskOf(config, "events").validate([])).toEqual({ records: [], dropped: [] });
});

test("a custom answer is validated against the whole schema", () => {
  const { records, dropped } = taskOf(config, "jobs").validate([
    { role: "Cook", salary: null, tags: ["remote"], x: 1 },
    { role: "Clerk", salary: -1 },
  ]);
  expect([records, dropped]).toEqual([[{ role: "Cook", tags: ["Remote"] }], [expect.stringContaining("salary")]]);
  for (const answer of [[{ role: "a" }, { role: "b" }], [{ role: null }], [{ role: "a", tags: ["senior"] }]]) {
    expect(taskOf(config, "review").validate(answer)).toHaveProperty("problem");
  }
});

test.each([
  [{ tasks: { jobs: { schema } } }, "tasks.jobs"],
  [{ tasks: { jobs: { instructions: "x" } } }, "tasks.jobs"],
  [{ tasks: { jobs: { ...jobs, identity: "name" } } }, "tasks.jobs.identity"],
  [{ tasks: { jobs: { ...jobs, schema: { ...schema, required: ["name"] } } } }, "tasks.jobs.schema.required"],
  [{ tasks: { jobs: { ...jobs, schema: { properties: { role: "string" } } } } }, "tasks.jobs.schema.properties.role"],
  [{ tasks: { jobs: { ...jobs, schema: { properties: { role: { type: "text" } } } } } }, "tasks.jobs.schema"],
  [{ tasks: { events: { fields: { venue: { type: "string" } } } } }, "tasks.events.fields.venue"],
  [{ sources: [{ url: "https://a.example", defaults: { city: "Nyon" } }] }, "sources.0.defaults.city"],
  [
    { tasks: { jobs }, sources: [{ url: "https://a.example", task: "jobs", defaults: { salary: "x" } }] },
    "sources.0.defaults.salary",
  ],
])("a mistake in a task is named: %#", (given, path) => {
  expect(checkTasks(configSchema.parse(given)).map((mistake) => mistake.path.join("."))).toEqual([path]);
});

test("a custom record is followed by its identity, across the pages of its source", async () => {
  const { read, list, only, all } = await calendar({ config });
  const page = (path, ...records) => read("Jobs", { task: "jobs", path, records });
  await page("/1", { role: "Cook", salary: 1 });
  await all("approve");
  await page("/1");
  expect(codes(await only())).toEqual(["gone"]);
  await page("/2", { role: "COOK", salary: 2 });
  expect(await only()).toMatchObject({ flags: [], revision: [{ field: "salary", after: 2 }] });
  await page("/1", { role: "C++" }, { role: "C#" });
  expect(await list()).toHaveLength(3);
});

test("with one record a document and no review, equal answers stay apart and changes are published", async () => {
  const { read, list } = await calendar({ config });
  for (const [path, role] of [
    ["/1", "a"],
    ["/2", "a"],
    ["/1", "b"],
  ])
    await read("Text", { task: "review", path, records: [{ role }] });
  expect((await list({ status: "published" })).map(({ data }) => data.role).sort()).toEqual(["a", "b"]);
});

const spring = { from: new Date("2027-03-20"), to: new Date("2027-04-10") };
const startsOf = (start, recurrence, window = spring) =>
  occurrences({ title: "Bal", start, timezone: "Europe/Zurich", recurrence }, window).map((found) => found.start);

test.each([
  [
    "UNTIL in UTC",
    "2027-03-24T19:00",
    { rule: "FREQ=WEEKLY;UNTIL=20270331T170000Z" },
    ["2027-03-24T19:00:00+01:00", "2027-03-31T19:00:00+02:00"],
  ],
  ["UNTIL as a date", "2027-03-24", { rule: "FREQ=WEEKLY;UNTIL=20270331" }, ["2027-03-24", "2027-03-31"]],
  ["a start off the rule", "2027-03-22", { rule: "FREQ=WEEKLY;BYDAY=WE;COUNT=2" }, ["2027-03-22", "2027-03-24"]],
  ["a time that the clock skips", "2027-03-28T02:30", undefined, ["2027-03-28T03:30:00+02:00"]],
  [
    "dates and exceptions",
    "2027-03-24T19:00",
    { dates: ["2027-03-26"], exceptions: ["2027-03-24"] },
    ["2027-03-26T19:00:00+01:00"],
  ],
  [
    "an occurrence moved in from outside",
    "2027-01-06",
    { rule: "FREQ=WEEKLY;COUNT=2", overrides: [{ replaces: "2027-01-13", start: "2027-03-25" }] },
    ["2027-03-25"],
  ],
  ["an absurd rule", "2027-03-24", { rule: "FREQ=SECONDLY" }, ["2027-03-24"]],
  ["a rule that never falls", "2020-01-01", { rule: "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30" }, []],
])("occurrences with %s", (_, start, recurrence, starts) => {
  expect(startsOf(start, recurrence)).toEqual(starts);
});
