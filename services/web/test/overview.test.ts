import { addDays } from "@vigie/runtime";
import { json } from "@vigie/store";
import { expect, test } from "vitest";
import { createApp } from "../src/app.ts";
import { runRow } from "./samples.ts";
import { testWeb } from "./support.ts";

const DAILY = { schedule: "0 11 * * *" };
const GOOD = { read: 3, skipped: 39, created: 2 };
const daily = (first, days, counts, verdict) =>
  Array.from({ length: days }, (_, day) => runRow(`${addDays(first, day)}T10:00:00Z`, counts, verdict));

async function overview(settings, runs, now) {
  const site = await testWeb(settings);
  if (runs.length > 0) await site.addRuns(runs);
  site.clock.set(now);
  const html = await site.text("/");
  const health = await site.visit("/health/crawl");
  return {
    tone: /class="headline (\w+)"/.exec(html)[1],
    sentence: /<h1>(.*?)<\/h1>/.exec(html)[1],
    captions: [...html.matchAll(/class="caption[^>]*>([^<]*)/g)].map(([, caption]) => caption),
    health: [health.status, (await health.json()).status],
  };
}

test("says that a healthy run checked every page", async () => {
  expect(await overview(DAILY, daily("2027-02-20", 10, GOOD), "2027-03-02T08:00:00Z")).toEqual({
    tone: "good",
    sentence: "The last run, 22 hours ago, checked all 42 pages: 3 read, 39 skipped.",
    captions: [],
    health: [200, "healthy"],
  });
});

test("twelve days of failed runs are named in the sentence and on both charts", async () => {
  const runs = [...daily("2027-02-20", 10, GOOD), ...daily("2027-03-02", 12, { skipped: 2, unread: 40 }, "failed")];
  expect(await overview(DAILY, runs, "2027-03-13T12:00:00Z")).toEqual({
    tone: "bad",
    sentence: expect.stringMatching(/not been properly read for 12 days.*40 unread/),
    captions: ["12 days with no good run", "12 days with no new record"],
    health: [503, "failed"],
  });
});

test("twelve days with no run at all are just as loud, and a partial run does not hide them", async () => {
  const partial = { ...runRow("2027-03-13T11:30:00Z", { skipped: 1 }), scope: "partial" };
  expect(await overview(DAILY, [...daily("2027-02-20", 10, GOOD), partial], "2027-03-13T12:00:00Z")).toEqual({
    tone: "bad",
    sentence: "No full run has looked for 12 days: the one due on Tue 2 Mar 2027, 11:00 never started.",
    captions: ["12 days with no good run", "12 days with no new record"],
    health: [503, "overdue"],
  });
});

test("with no schedule, an old success is not shown as good", async () => {
  const shown = await overview({}, daily("2027-03-01", 1, GOOD), "2027-03-13T12:00:00Z");
  expect(shown).toMatchObject({ tone: "warn", sentence: expect.stringContaining("12 days ago") });
  expect(shown.captions[0]).toMatch(/days with no good run/);
});

test("the days between two weekly runs are no fault", async () => {
  const runs = ["2027-02-15", "2027-02-22", "2027-03-01"].flatMap((day) => daily(day, 1, GOOD));
  const shown = await overview({ schedule: "0 11 * * 1" }, runs, "2027-03-06T12:00:00Z");
  expect(shown).toMatchObject({ tone: "good", captions: [] });
});

test("before the first run, nothing claims that all is well", async () => {
  expect(await overview(DAILY, [], "2027-03-01T08:00:00Z")).toMatchObject({
    tone: "plain",
    sentence: "Nothing has been read yet: no full run has finished.",
    health: [200, "no_run_yet"],
  });
});

test("asking for a run answers 202 with its address, and refuses what is not a configured source", async () => {
  const site = await testWeb();
  const response = await site.owner("/api/runs", { method: "POST" });
  expect([response.status, site.published[0].request.trigger]).toEqual([202, "web"]);
  const run = await site.json(response.headers.get("location"));
  expect(run).toEqual({ runId: site.published[0].runId, state: "requested", url: (await response.json()).url });

  expect(await (await site.post("/api/runs", { sources: ["x"] })).json()).toEqual({
    error: 'No source has the key "x".',
  });
  expect((await site.post("/api/runs", { urls: ["https://other.example"] })).status).toBe(400);
  expect((await site.post("/api/runs?wiat=true", {})).status).toBe(400);
  expect((await site.owner("/api/runs/20270101-000000-gone")).status).toBe(404);
  expect(site.published).toHaveLength(1);
});

test("a caller that waits is never told 200 before a verdict", async () => {
  const site = await testWeb();
  const waitAnd = async (happen) => {
    const answer = site.post("/api/runs?wait=true", {});
    await expect.poll(() => site.published.length).toBe(1);
    await happen(site.published.pop().runId);
    return [(await answer).status, await (await answer).json()];
  };
  const close = (counts, verdict) => async (id) => {
    const { summary, ...row } = { ...runRow(site.clock(), counts, verdict), id };
    await site.db
      .insertInto("runs")
      .values({ ...row, summary: json({ ...summary, runId: id }) })
      .execute();
  };
  expect(await waitAnd(close(GOOD))).toMatchObject([200, { verdict: "healthy", pages: { total: 42 } }]);
  expect(await waitAnd(close({ unread: 1 }, "failed"))).toMatchObject([503, { verdict: "failed" }]);
  expect(await waitAnd(() => site.clock.advance({ minutes: 2 }))).toEqual([
    503,
    { error: expect.stringMatching(/^No monitor/) },
  ]);
  expect(await waitAnd(() => site.web.stop())).toEqual([503, { error: expect.stringContaining("stopped") }]);
});

test("the OpenAPI document describes every route of the API", async () => {
  const { paths, openapi } = await (await testWeb()).json("/api/openapi.json");
  expect(openapi).toBe("3.1.0");
  const routes = createApp().routes.filter(({ path }) => /^\/api\/(?!openapi)/.test(path));
  expect(routes.length).toBeGreaterThan(5);
  expect(routes.filter(({ method, path }) => !paths[path.replace(":id", "{id}")]?.[method.toLowerCase()])).toEqual([]);
  expect(Object.keys(paths["/api/runs"].post.responses)).toEqual(["200", "202", "503", "default"]);
  expect(paths["/api/records/{id}"].get.parameters).toMatchObject([{ name: "id", in: "path" }]);
  expect(paths["/agenda.json"].get.security).toEqual([]);
});
