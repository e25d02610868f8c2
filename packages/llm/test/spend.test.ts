import { monthAround, monthSpend, providerStates, spendBy } from "@vigie/llm";
import { startOfDay } from "@vigie/runtime";
import { outOfCredit } from "@vigie/scripted";
import { databaseOn, migrate, openPostgres, StoreOutage } from "@vigie/store";
import { describe, expect, test, vi } from "vitest";
import { onCleanup } from "../../../test/support/cleanup.ts";
import { emptyDatabaseUrl, log, testStore } from "../../../test/support/fixtures.ts";
import { decideGrant } from "../src/spend/budget.ts";
import { ledgerEntry, newCallId, recordCalls } from "../src/spend/ledger.ts";
import { costOf } from "../src/spend/prices.ts";
import { answers, kinds, ledger, overloaded, provider, question, replica, story } from "./support.ts";

const ZONE = "Europe/Zurich";
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** A call that costs a dollar. */
function call(time, { shares = [{ source: "school", weight: 1 }], model = "m", ...more } = {}) {
  return ledgerEntry({
    id: newCallId(),
    time: new Date(time),
    question: question({}, { shares }),
    provider: { name: "main", model, price: { input: 1, output: 1 } },
    result: "answered",
    retries: 0,
    latencyMs: 10,
    usage: { inputTokens: 1_000_000, outputTokens: 0 },
    ...more,
  });
}

/** Uses up the whole output cap, or `tokens` if it allows. */
const spends = (tokens) => (request) => {
  const completion_tokens = Math.min(tokens, request.body.max_tokens);
  const choice = { finish_reason: completion_tokens < tokens ? "length" : "stop", message: { content: '{"ok":true}' } };
  return { status: 200, body: { choices: [choice], usage: { prompt_tokens: request.inputTokens, completion_tokens } } };
};

describe("the ledger", () => {
  test("prices cached tokens apart, a batch at half, and an unknown price at its stand-in", () => {
    const usage = { inputTokens: 3e6, cacheReadTokens: 1e6, cacheWriteTokens: 1e6, outputTokens: 1e6 };
    expect(costOf(usage, { input: 2, output: 10, cacheRead: 0.1 })).toBeCloseTo(2 + 0.1 + 2.5 + 10);
    expect(call(0, { discounted: true })).toMatchObject({ cost_usd: 0.5, discounted: true });
    expect(call(0, { provider: { name: "x", model: "x" } })).toMatchObject({ cost_usd: 10, cost_basis: "unpriced" });
  });

  test("cuts days and months at the zone's own midnight", () => {
    expect(startOfDay("2027-03-29", ZONE).toISOString()).toBe("2027-03-28T22:00:00.000Z");
    expect(startOfDay("2027-03-01", "Asia/Kathmandu").toISOString()).toBe("2027-02-28T18:15:00.000Z");
    expect(startOfDay("2027-03-01", "Pacific/Kiritimati").toISOString()).toBe("2027-02-28T10:00:00.000Z");
    expect(monthAround("2027-12-31")).toEqual({ from: "2027-12-01", to: "2028-01-01" });
  });

  test.each(["postgres", "pglite"])(
    "sums by day, source and model, and counts a repeated entry once (%s)",
    async (kind) => {
      const db = await testStore(kind);
      const shares = [
        { source: "school", weight: 1 },
        { source: "hall", weight: 2 },
        { source: "hall", weight: 1 },
      ];
      const calls = [
        call("2027-02-28T22:59:59Z"),
        call("2027-02-28T23:00:00Z", { shares }),
        call("2027-03-01T20:00:00Z", { model: "other", result: "unusable", message: "nul \0", retries: 1 }),
        call("2027-03-02T10:00:00Z", { estimated: true }),
      ];
      await recordCalls(db, calls.slice(0, 2));
      await recordCalls(db, calls);
      const by = (key) => spendBy(db, { by: key, from: "2027-03-01", to: "2027-04-01", timezone: ZONE });
      expect(await by("day")).toMatchObject([
        { key: "2027-03-01", costUsd: 2, calls: 2, failures: 1, retries: 1, inputTokens: 2e6 },
        { key: "2027-03-02", costUsd: 1, estimatedUsd: 1 },
      ]);
      expect(await by("source")).toMatchObject([
        { key: "school", costUsd: 2.25 },
        { key: "hall", costUsd: 0.75 },
      ]);
      expect(await by("model")).toMatchObject([
        { key: "m", provider: "main", costUsd: 2 },
        { key: "other", costUsd: 1 },
      ]);
      const now = new Date("2027-03-15");
      expect([await monthSpend(db, now, ZONE), await monthSpend(db, now, "UTC")]).toEqual([3, 2]);

      const paced = await provider("paced", answers, { requestsPerMinute: 6000 });
      expect(kinds(await (await replica([paced], { db, budget: { monthlyUsd: 9 } })).askMany(3))).toEqual(["answered"]);
    },
  );

  test("holds a paid answer through an outage of the store", async () => {
    const pool = await openPostgres(await emptyDatabaseUrl(), log);
    let refusals = 0;
    const connect = () => (refusals-- > 0 ? Promise.reject(new StoreOutage("down")) : pool.connect());
    const db = databaseOn({ ...pool, connect });
    onCleanup(() => db.destroy());
    await migrate(db);
    const main = await provider("main", () => {
      refusals = 2;
      return answers();
    });
    expect(story(await (await replica([main], { db })).ask())).toEqual(["main answered 1"]);
    expect(await ledger(db)).toHaveLength(1);
  });

  test("tells each provider's state from its latest call", async () => {
    const [main, spare] = [await provider("main", outOfCredit), await provider("spare", answers)];
    const keyless = await provider("keyless", answers, { apiKeyEnv: "OTHER_KEY" });
    const { ask, db, settings, env, clock } = await replica([main, spare, await provider("idle", overloaded), keyless]);
    await ask();
    expect(await providerStates(db, settings, env, clock())).toMatchObject([
      { name: "main", state: "stopped", lastError: { class: "quota" }, lastWeek: { calls: 1, failures: 1 } },
      { name: "spare", state: "ok", lastSuccessAt: clock() },
      { name: "idle", state: "unused" },
      { name: "keyless", state: "stopped", lastError: { message: expect.stringContaining("OTHER_KEY") } },
    ]);
    main.script = answers;
    await ask({ runId: "run-2" });
    expect((await providerStates(db, settings, env, clock()))[0]).toMatchObject({
      state: "ok",
      lastError: { class: "quota" },
    });
  });
});

describe("the budget", () => {
  test("waits for others' reservations, gives the last money to one call, and refuses only what spend rules out", () => {
    const wish = { monthlyUsd: 10, mostUsd: 2, leastUsd: 0.5 };
    expect(decideGrant(wish, 5, 3)).toEqual({ kind: "reserved", usd: 2 });
    expect(decideGrant(wish, 5, 4)).toEqual({ kind: "wait" });
    expect(decideGrant(wish, 9, 0)).toEqual({ kind: "reserved", usd: 1 });
    expect(decideGrant(wish, 9.75, 0.25)).toEqual({ kind: "refused", spentUsd: 9.75 });
  });

  test("is not overshot by replicas, is used nearly to the end, and starts again next month", async () => {
    const chain = [await provider("main", spends(3000))];
    const budget = { monthlyUsd: 0.2 };
    const first = await replica(chain, { budget });
    const replicas = [first, await replica(chain, { ...first, budget }), await replica(chain, { ...first, budget })];
    const all = (await Promise.all(replicas.map(({ askMany }) => askMany(6)))).flat();
    const spent = await monthSpend(first.db, first.clock(), ZONE);
    expect(spent).toBeLessThanOrEqual(0.2);
    expect(all.filter(({ kind }) => kind === "answered")).toHaveLength(6);
    for (const stopped of all.filter(({ kind }) => kind !== "answered")) {
      expect(stopped).toMatchObject({ kind: "unanswered", attempts: [{ result: "budget" }] });
      expect(stopped.reason).toContain("budget of $0.2");
    }
    expect(await first.db.selectFrom("llm_reservations").selectAll().execute()).toEqual([]);
    first.clock.set("2027-03-31T22:00:00Z");
    expect((await first.ask()).kind).toBe("answered");
  });

  test("counts an unknown price against it, and still lets a free provider read", async () => {
    const unpriced = await provider("unpriced", answers, { price: undefined });
    const local = await provider("local", answers, { preset: "ollama", price: undefined });
    const answer = await (await replica([unpriced, local], { budget: { monthlyUsd: 0.01 } })).ask();
    expect(story(answer)).toEqual(["unpriced budget 0", "local answered 1"]);
    expect(answer.attempts[0].message).toContain("price is unknown");
  });

  test("turns a dead replica's reservation into estimated spend", async () => {
    const hung = [];
    const main = await provider("main", () => new Promise((resolve) => hung.push(resolve)));
    const budget = { monthlyUsd: 0.065 };
    const dead = await replica([main], { budget });
    const lastCall = dead.ask();
    await eventually(() => expect(hung).toHaveLength(1));
    const onWait = vi.fn();
    const waiting = (await replica([main], { ...dead, budget })).ask({ onWait });
    await eventually(() =>
      expect(onWait).toHaveBeenCalledWith(expect.stringContaining("reserved for calls in flight")),
    );
    dead.clock.advance({ minutes: 4 });
    expect(story(await waiting)).toEqual(["main budget 0"]);
    expect(await ledger(dead.db)).toMatchObject([{ result: "abandoned", cost_basis: "estimated" }]);
    hung[0](answers());
    await lastCall;
    expect(await monthSpend(dead.db, dead.clock(), ZONE)).toBeCloseTo(0.061, 3);
  });

  test("counts a call that timed out as estimated spend", async () => {
    const silent = await provider("silent", () => () => {}, { timeoutSeconds: 0.05 });
    const { ask, db } = await replica([silent]);
    expect(story(await ask({ work: "probe" }))).toEqual(["silent transient 2"]);
    expect((await ledger(db)).map((entry) => entry.cost_basis === "estimated" && entry.cost_usd > 0)).toEqual([
      true,
      true,
    ]);
  });
});
