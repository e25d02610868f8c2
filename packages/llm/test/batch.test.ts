import { configSchema } from "@vigie/contracts";
import { advanceBatches, monthSpend, queueRequests } from "@vigie/llm";
import { serveLoopback } from "@vigie/scripted";
import { contentOf, putContents } from "@vigie/store";
import { describe, expect, test } from "vitest";
import { startBatchModel } from "../../../test/support/batch-model.ts";
import { disposed, log, testClock, testStore } from "../../../test/support/fixtures.ts";
import { nextLoad } from "../src/batch/submit.ts";
import { answers, errorOf, inTurn, KEY, ledger, POSTER, provider, question, replica, story } from "./support.ts";

async function account(api, { budget } = {}) {
  const [db, clock, server] = [await testStore(), testClock(), disposed(await startBatchModel(answers))];
  const baseUrl = api === "openai" ? `${server.url}/v1` : server.url;
  const providers = [
    { name: "main", api, model: "m", baseUrl, apiKeyEnv: "LLM_PASS", price: { input: 1, output: 10 } },
  ];
  const settings = configSchema.parse({ timezone: "UTC", providers, budget });
  const env = { LLM_PASS: KEY };
  const deps = { db, clock, log, env, accept: async (_context, answer) => question(settings).accept(answer) };
  return {
    db,
    clock,
    server,
    queue(count, more) {
      const asked = Array.from({ length: count }, () => ({ question: question(settings, more), context: {} }));
      return queueRequests(db, asked, env, clock());
    },
    /** One round of the poller after each of these waits, in seconds. */
    async poll(...waits) {
      for (const seconds of waits) {
        clock.advance({ seconds });
        await advanceBatches(deps, new AbortController().signal);
      }
    },
    answers: async () => (await db.selectFrom("batch_requests").select("answer").execute()).map(({ answer }) => answer),
    reserved: async () =>
      (await db.selectFrom("llm_reservations").select("usd").execute()).reduce((sum, { usd }) => sum + usd, 0),
    /** Stands in for the next such step. */
    once(wanted, instead) {
      server.intercept = (step, carryOut) => {
        if (step !== wanted) return carryOut();
        server.intercept = (_step, next) => next();
        return instead(carryOut);
      };
    },
  };
}

const answered = (count) => Array(count).fill({ kind: "answered" });
const badGateway = () => errorOf(502, { message: "Bad gateway" });
const DAY = 86_400;

describe.each(["anthropic", "openai"])("on the %s API", (api) => {
  test("a job that was created although its submission failed is found, among others of its size", async () => {
    const { server, queue, poll, answers, once } = await account(api);
    server.holding = true;
    server.addForeignJob(api, 2);
    await queue(2);
    once("create", (carryOut) => carryOut() && badGateway());
    await poll(2);
    for (let count = 0; count < 3; count++) server.addForeignJob(api, 2);
    await poll(60, 60, 3600);
    server.holding = false;
    await poll(60);
    expect(await answers()).toMatchObject(answered(2));
    expect(server.sent()).toHaveLength(1);
  });

  test("a job that never arrived is submitted again, once the provider's list has had time to show it", async () => {
    const { server, queue, poll, answers, once } = await account(api);
    await queue(2);
    once("create", () => (response) => response.destroy());
    await poll(2);
    server.addForeignJob(api, 2);
    await poll(1, 20);
    expect(server.sent()).toHaveLength(0);
    await poll(20, 2, 2);
    expect(await answers()).toMatchObject(answered(2));
    expect(server.sent()).toHaveLength(1);
  });

  test("results that are cut off midway are fetched again, and each is paid for once", async () => {
    const { db, server, queue, poll, answers, once } = await account(api);
    server.script = () => ({ text: '{"ok":true,"note":"é\u2028"}' });
    await queue(150);
    once("results", (carryOut) => ({ status: 200, body: carryOut().body.slice(0, -30) }));
    await poll(2, 2);
    expect((await answers()).filter(Boolean)).toHaveLength(100);
    await poll(2);
    expect(await answers()).toMatchObject(Array(150).fill({ value: { note: "é\u2028" } }));
    expect(await ledger(db)).toMatchObject(Array(150).fill({ discounted: true, result: "answered" }));
  });

  test("an image is sent from the content store, and an unusable answer gets a second chance", async () => {
    const { db, clock, server, queue, poll, answers: stored } = await account(api);
    server.script = inTurn(() => ({ text: "{}" }), answers);
    await putContents(db, [contentOf(POSTER.bytes)], clock());
    await queue(1, { prompt: { images: [POSTER] } });
    await poll(2, 2, 2);
    expect((await stored()).map(story)).toEqual([["main answered 2"]]);
    expect(server.sent()).toMatchObject([[{ images: 1 }], [{ images: 1 }]]);
  });

  test("a provider that is down or refuses the key leaves requests unanswered, with nothing reserved and no key shown", async () => {
    const { server, queue, poll, answers, reserved } = await account(api, { budget: { monthlyUsd: 5 } });
    server.intercept = () => errorOf(401, { message: `Incorrect API key ${KEY}` });
    await queue(1);
    await poll(2);
    expect(await answers()).toMatchObject([{ kind: "unanswered", reason: expect.stringMatching(/auth.*\[secret\]/) }]);
    server.intercept = badGateway;
    await queue(1);
    await poll(2, 2, 2, 4, 8, 16);
    expect((await answers()).flatMap(story).sort()).toEqual(["main auth 1", "main transient 6"]);
    expect(await reserved()).toBe(0);
  });
});

test("the key is not sent to another host that results_url names", async () => {
  const { server, queue, poll, answers } = await account("anthropic");
  const seen = [];
  const elsewhere = disposed(await serveLoopback((request, response) => response.end(`${seen.push(request.url)}`)));
  server.resultsHost = elsewhere.url;
  await queue(1);
  await poll(2, 2);
  expect(await answers()).toMatchObject(answered(1));
  expect(seen).toEqual([]);
});

test("a job that found the account's queue full waits for our other jobs", async () => {
  const { server, queue, poll, answers } = await account("openai");
  server.holding = true;
  await queue(1);
  await poll(2);
  server.jobError = { code: "token_limit_exceeded", message: "Enqueued token limit reached for m." };
  await queue(1);
  await poll(...Array(16).fill(600));
  expect(await answers()).toEqual([null, null]);
  Object.assign(server, { holding: false, jobError: undefined });
  await poll(600, 600, 600);
  expect(await answers()).toMatchObject(answered(2));
});

test("one bad reply after days away loses nothing, but a job that is never heard of again is given up", async () => {
  const { db, clock, server, queue, poll, answers, once, reserved } = await account("openai", {
    budget: { monthlyUsd: 5 },
  });
  await queue(1);
  await poll(2);
  once("retrieve", badGateway);
  await poll(5 * DAY, 60);
  expect(await answers()).toMatchObject(answered(1));

  await db.deleteFrom("batch_requests").execute();
  await queue(1);
  await poll(2);
  server.intercept = () => errorOf(404, { message: "No such batch" });
  await poll(60, DAY);
  expect(await answers()).toEqual([null]);
  const before = await monthSpend(db, clock(), "UTC");
  await poll(3600);
  expect(await answers()).toMatchObject([
    { kind: "unanswered", reason: expect.stringMatching(/given up.*No such batch/) },
  ]);
  expect(await monthSpend(db, clock(), "UTC")).toBeGreaterThan(before);
  expect(await reserved()).toBe(0);
});

test("jobs hold at most half of the budget for as long as they last, and leave the rest to direct calls", async () => {
  const budget = { monthlyUsd: 0.25 };
  const { db, clock, server, queue, poll, answers: stored, reserved } = await account("anthropic", { budget });
  server.holding = true;
  await queue(10);
  await poll(2, 20 * 3600);
  expect(server.sent().flat()).toHaveLength(4);
  expect(await reserved()).toBeCloseTo(0.1225, 2);
  const direct = await replica([await provider("direct", answers)], { db, clock, budget });
  expect(await direct.ask()).toMatchObject({ kind: "answered" });
  server.holding = false;
  await poll(60, 60, 60, 60);
  expect(await stored()).toMatchObject(answered(10));
  expect(await reserved()).toBe(0);
});

test("nothing is submitted once the budget is spent", async () => {
  const { server, queue, poll, answers } = await account("openai", { budget: { monthlyUsd: 0 } });
  await queue(1);
  await poll(2);
  expect((await answers()).map(story)).toEqual([["main budget 0"]]);
  expect(server.steps).toEqual([]);
});

test("a job is made when it is full, by number or by size, or when requests stop coming", () => {
  const now = new Date(100_000);
  const queued = (count, bytes, ageMs) => Array(count).fill({ id: "r", bytes, queued_at: new Date(now - ageMs) });
  expect(nextLoad(queued(5, 100, 0), now)).toHaveLength(0);
  expect(nextLoad(queued(5, 100, 1000), now)).toHaveLength(5);
  expect(nextLoad([...queued(1, 100, 60_000), ...queued(1, 100, 0)], now)).toHaveLength(2);
  expect(nextLoad(queued(1001, 100, 0), now)).toHaveLength(1000);
  expect(nextLoad(queued(5, 7e6, 0), now)).toHaveLength(2);
  expect(nextLoad(queued(2, 20e6, 0), now)).toHaveLength(1);
});
