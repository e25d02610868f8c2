import { answerWith, outOfCredit, startScriptedModel } from "@vigie/scripted";
import { expect, test } from "vitest";
import { adviseOnCosts } from "../cli/src/commands/costs-advice.ts";
import { project } from "../cli/src/commands/costs-report.ts";
import { disposed } from "./support/fixtures.ts";
import { agendaPage, installation } from "./support/installation.ts";

/** An installation with some pages, and a fallback whose price is unknown. */
async function withFallback(pages) {
  const vigie = await installation();
  const spare = disposed(await startScriptedModel());
  const sources = Array.from({ length: pages }, (_, index) => {
    vigie.site.pages.set(
      `/${index}`,
      agendaPage(`École ${index}`, [{ title: `Bal ${index}`, start: "2027-04-10T20:30" }]),
    );
    // A gate of its own keeps each page in a request of its own.
    return { key: `school-${index}`, url: `${vigie.site.url}/${index}`, gate: `events of school ${index}` };
  });
  const fallback = { name: "spare", api: "openai", model: "house-model", baseUrl: `${spare.url}/v1` };
  vigie.configure({ sources, providers: [{ ...vigie.provider, concurrency: 2 }, fallback] });
  return Object.assign(vigie, { spare });
}

test("a fallback carries the run of a provider without credit, and the costs say so", async () => {
  const vigie = await withFallback(8);
  vigie.model.script = outOfCredit;
  const run = await vigie.run();
  expect(run).toMatchObject({ code: 0, verdict: "degraded", pages: { read: 8 }, alerts: [{ kind: "provider_down" }] });
  expect(vigie.model.requests.length).toBeLessThanOrEqual(2);
  expect(JSON.stringify(vigie.spare.requests.map(({ headers }) => headers))).not.toContain(vigie.env.ANTHROPIC_API_KEY);

  const { stdout } = await vigie.vigie("costs");
  expect(stdout).toContain("Spent in 2027-03: unknown");
  expect(stdout).toMatch(/spare +house-model +unknown +8 /);
  expect(stdout).toContain("give spare a price");
});

test("the costs add up, count what skipping saved, and a spent budget leaves pages unread", async () => {
  const vigie = await withFallback(3);
  vigie.configure({ providers: [vigie.provider], budget: { monthlyUsd: 20 } });
  const first = await vigie.run();
  vigie.setTime("2027-03-02T10:00:00Z");
  await vigie.run();
  const { json: costs } = await vigie.vigie("costs", "--json");
  expect(first.costUsd).toBeGreaterThan(0);
  expect(costs).toMatchObject({
    spentUsd: expect.closeTo(first.costUsd, 8),
    budgetUsd: 20,
    projection: { usd: expect.closeTo((first.costUsd / 2) * 31, 8) },
    skipped: { pages: 3, savedUsd: expect.closeTo(first.costUsd, 8) },
    byDay: [{ key: "2027-03-01", calls: 3 }],
    byModel: [{ provider: "claude", key: "claude-sonnet-5-6" }],
    advice: [],
  });
  expect(costs.bySource.map(({ key }) => key).sort()).toEqual(["school-0", "school-1", "school-2"]);

  vigie.configure({ budget: { monthlyUsd: first.costUsd } });
  vigie.takeSent();
  const stopped = await vigie.run("--force");
  expect(stopped).toMatchObject({ code: 1, pages: { unread: 3 } });
  expect(stopped.results[0].reason).toContain("budget");
  expect(stopped.alerts).toContainEqual(expect.objectContaining({ kind: "budget", level: "critical" }));
  expect(vigie.takeSent()).toEqual([]);
});

test("the doctor passes a sound installation, and names each fault of a broken one", async () => {
  const vigie = await withFallback(1);
  const sound = await vigie.vigie("doctor", "--alert");
  expect(sound.stdout).toMatch(/ok +provider claude +claude-sonnet-5-6 read the test page/);
  expect(sound.stdout).toMatch(/warning +provider spare .*unknown price/);
  expect(sound.code).toBe(0);
  expect(vigie.mailbox.mails).toHaveLength(1);

  vigie.model.script = outOfCredit;
  vigie.spare.script = (request) => answerWith(request, () => []);
  await vigie.mailbox.close();
  const { code, json } = await vigie.vigie("doctor", "--json");
  expect([code, json.ok]).toEqual([1, false]);
  expect(json.checks.filter(({ status }) => status !== "ok")).toMatchObject([
    { name: "provider claude", detail: expect.stringContaining("credit balance"), health: { state: "ok" } },
    { name: "provider spare", detail: expect.stringContaining("misread the test page") },
    { name: "email", status: "failed" },
  ]);
});

test("the projection spreads recent spend over quiet days too, and over the turn of a month", () => {
  const recent = [
    { key: "2027-02-27", costUsd: 3 },
    { key: "2027-03-02", costUsd: 1 },
  ];
  expect(project(1, recent, "2027-03-02")).toEqual({ usd: 30, usdPerDay: 1, overDays: 4 });
  expect(project(0, [], "2027-03-02").usd).toBe(0);
});

test("advice names a page that is re-read for nothing, and a provider that retries a lot", () => {
  const page = { source: "school", runs: 10, reads: 9, costUsd: 1, example: "Visiteurs : 1204" };
  const recent = {
    byModel: [
      { provider: "shaky", key: "m", calls: 100, retries: 30, failures: 30, unpricedUsd: 0 },
      { provider: "steady", key: "m", calls: 100, retries: 3, failures: 3, unpricedUsd: 0 },
    ],
    bySource: [],
    byCause: [
      { cause: "changed", pages: 50, costUsd: 1 },
      { cause: "forced", pages: 80, costUsd: 3 },
    ],
    restless: [
      { ...page, url: "https://counter.example", fruitful: 1 },
      { ...page, url: "https://lively.example", fruitful: 8 },
    ],
  };
  expect(adviseOnCosts({ budgetUsd: 5, projection: { usd: 9 } }, recent)).toEqual([
    { kind: "over_budget", message: expect.stringContaining("$9.00") },
    { kind: "retries", message: expect.stringContaining("30% of the calls to shaky") },
    { kind: "restless_page", message: expect.stringMatching(/counter\.example.*9 of its 10 runs.*Visiteurs/) },
    { kind: "rereads", message: expect.stringMatching(/^75%.*--force/) },
  ]);
});
