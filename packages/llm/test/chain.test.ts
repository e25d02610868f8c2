import { setTimeout as sleep } from "node:timers/promises";
import { outOfCredit } from "@vigie/scripted";
import { describe, expect, test, vi } from "vitest";
import { createThrottle } from "../src/chain/throttle.ts";
import {
  answers,
  errorOf,
  inTurn,
  KEY,
  kinds,
  ledger,
  overloaded,
  POSTER,
  provider,
  replica,
  story,
} from "./support.ts";

const slowDown = (headers) => () => errorOf(429, { message: "Too fast" }, headers);
const rambles = () => ({ text: "Well…" });
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** Notes when each request arrives. */
function timed(script) {
  const times = [];
  return Object.assign((request) => times.push(Date.now()) && script(request), { times });
}

describe("retries and fallback", () => {
  test("retries a passing fault on the same provider, and enters every call in the ledger", async () => {
    const [main, spare] = [
      await provider("main", inTurn(overloaded, overloaded, answers)),
      await provider("spare", answers),
    ];
    const { ask, db } = await replica([main, spare]);
    const answer = await ask({ dryRun: true });
    expect(answer).toMatchObject({ kind: "answered", value: { ok: true } });
    expect(story(answer)).toEqual(["main answered 3"]);
    expect(await ledger(db)).toMatchObject([
      { result: "transient", retries: 0, cost_usd: 0, dry_run: true },
      { result: "transient", retries: 1, cost_usd: 0 },
      { result: "answered", retries: 2, cost_usd: answer.costUsd, input_tokens: main.requests[2].inputTokens },
    ]);
  });

  test("stops at six calls, and reports every provider's error without the key", async () => {
    const refusing = await provider("spare", () =>
      errorOf(401, { message: `${KEY} is wrong. ${"Really. ".repeat(500)}` }),
    );
    const answer = await (await replica([await provider("main", overloaded), refusing])).ask();
    expect(story(answer)).toEqual(["main transient 6", "spare auth 1"]);
    expect(answer).toMatchObject({
      kind: "unanswered",
      reason: expect.stringMatching(/come back later.*\[secret\] is wrong/),
    });
    expect(JSON.stringify(answer)).not.toContain(KEY);
    expect(answer.reason.length).toBeLessThan(600);
  });

  test("gives an unusable answer one more chance, then tries the next provider, and pays for all", async () => {
    const { ask, db } = await replica([
      await provider("main", rambles),
      await provider("spare", () => ({ text: "{}" })),
    ]);
    const answer = await ask();
    expect(answer).toMatchObject({ kind: "failed", reason: expect.stringMatching(/not JSON.*ok is missing/) });
    expect(story(answer)).toEqual(["main unusable 2", "spare unusable 2"]);
    expect(answer.costUsd).toBeCloseTo(
      (await ledger(db)).reduce((sum, call) => sum + call.cost_usd, 0),
      10,
    );
    expect(story(await ask({ secondChance: false }))).toEqual(["main unusable 1", "spare unusable 1"]);
  });

  test("hands a cut-off answer or an unusable batch straight back to be split", async () => {
    const main = await provider(
      "main",
      inTurn(() => ({ text: "{", truncated: true }), rambles),
    );
    const spare = await provider("spare", answers);
    const { ask } = await replica([main, spare]);
    expect((await ask()).kind).toBe("too_large");
    const shares = ["p1", "p2"].map((pageId) => ({ source: "school", pageId, weight: 1 }));
    expect((await ask({ secondChance: false, shares })).kind).toBe("failed");
    expect([main.requests.length, spare.requests.length]).toEqual([2, 0]);
  });

  test("passes over a provider that cannot do the job, and never drops a poster", async () => {
    const small = await provider("small", answers, { images: false, contextTokens: 1000 });
    const large = await provider("large", answers);
    const both = await replica([small, large]);
    const [poster, long] = [{ prompt: { images: [POSTER] } }, { prompt: { text: "swing ".repeat(1000) } }];
    expect(story(await both.ask(poster))).toEqual(["small passed_over 0", "large answered 1"]);
    expect(large.requests[0].images).toBe(1);
    expect(story(await both.ask(long))).toEqual(["small passed_over 0", "large answered 1"]);
    const alone = await replica([small], both);
    expect(await alone.ask(poster)).toMatchObject({ kind: "unanswered", reason: expect.stringContaining("no images") });
    expect((await alone.ask(long)).kind).toBe("too_large");
    expect(small.requests).toEqual([]);
  });

  test("passes over a provider that proves too slow for a task, until the next run", async () => {
    const slow = await provider("slow", () => sleep(30).then(answers));
    const { ask, askMany } = await replica([slow, await provider("spare", answers)]);
    const limits = { maxLatencySeconds: 0.02 };
    await askMany(5, { limits });
    expect(story(await ask({ limits }))).toEqual(["slow passed_over 0", "spare answered 1"]);
    expect(story(await ask({ limits, runId: "run-2" }))).toEqual(["slow answered 1"]);
  });

  test("says which variable to set, with no request", async () => {
    const main = await provider("main", answers);
    const keyless = await replica([main], { env: {} });
    expect((await keyless.ask()).attempts).toMatchObject([
      { result: "auth", calls: 0, message: expect.stringContaining("LLM_PASS") },
    ]);
    expect(await (await replica([], keyless)).ask()).toMatchObject({
      kind: "unanswered",
      reason: expect.stringContaining("set ANTHROPIC_API_KEY or OPENAI_API_KEY"),
    });
    expect(main.requests).toEqual([]);
  });
});

describe("stops", () => {
  test("stops a provider without credit on every replica, for that run only", async () => {
    const main = await provider("main", outOfCredit, { api: "anthropic", concurrency: 3 });
    const chain = [main, await provider("spare", answers)];
    const first = await replica(chain);
    expect(kinds(await first.askMany(20))).toEqual(["answered"]);
    expect(main.requests.splice(0).length).toBeLessThanOrEqual(3);

    const second = await replica(chain, first);
    const passedBy = await second.ask();
    expect(story(passedBy)).toEqual(["main quota 0", "spare answered 1"]);
    expect(passedBy.attempts[0].message).toContain("credit balance is too low");
    expect(main.requests).toEqual([]);

    main.script = answers;
    expect(story(await first.ask({ runId: "run-2" }))).toEqual(["main answered 1"]);
  });

  test("stops sending a schema that is refused again and again, and no other", async () => {
    const main = await provider("main", () => errorOf(400, { message: "This schema is too complex" }), {
      concurrency: 1,
    });
    const { ask, askMany } = await replica([main]);
    expect(kinds(await askMany(12))).toEqual(["unanswered"]);
    expect(main.requests).toHaveLength(5);
    main.script = answers;
    const schema = { type: "object", properties: { ok: { const: true } } };
    expect((await ask({ prompt: { schema } })).kind).toBe("answered");
  });
});

describe("the breaker", () => {
  test("opens after five failures, and pages fall back with no call", async () => {
    const main = await provider("main", overloaded, { concurrency: 1 });
    const { ask, askMany } = await replica([main, await provider("spare", answers)], {
      timings: { trialAfterMs: 60_000 },
    });
    expect(kinds(await askMany(10))).toEqual(["answered"]);
    expect(main.requests).toHaveLength(5);
    expect((await ask()).attempts[0]).toMatchObject({
      result: "transient",
      calls: 0,
      message: expect.stringContaining("Busy"),
    });
  });

  test("lets one trial through at a time, while waiting pages use up no attempt", async () => {
    const script = timed(inTurn(...Array(7).fill(overloaded), answers));
    const { askMany } = await replica([await provider("main", script, { concurrency: 1 })]);
    const onWait = vi.fn();
    const all = await askMany(20, { onWait });
    expect(kinds(all)).toEqual(["answered"]);
    expect(all.reduce((sum, { attempts }) => sum + attempts[0].calls, 0)).toBe(27);
    for (const trial of [5, 6, 7]) expect(script.times[trial] - script.times[trial - 1]).toBeGreaterThanOrEqual(99);
    expect(onWait).toHaveBeenCalledTimes(20);
  });

  test("gives up on waiting pages, goes on with trials, and is restored by one success", async () => {
    const main = await provider("main", overloaded, { concurrency: 1 });
    const { ask, askMany } = await replica([main], { timings: { giveUpAfterMs: 250 } });
    const all = await askMany(30);
    expect(kinds(all)).toEqual(["unanswered"]);
    expect(all.every(({ reason }) => reason.includes("Busy"))).toBe(true);
    expect(main.requests.length).toBeLessThan(15);
    main.script = answers;
    await eventually(async () => expect((await ask()).kind).toBe("answered"));
    expect(kinds(await askMany(10))).toEqual(["answered"]);
  });

  test("has a later run wait for its own trial, however old the outage", async () => {
    const main = await provider("main", overloaded, { concurrency: 1 });
    const { askMany } = await replica([main], { timings: { giveUpAfterMs: 600 } });
    await askMany(5);
    main.script = answers;
    expect(kinds(await askMany(10, { runId: "run-2" }))).toEqual(["answered"]);
  });

  test("ends a wait when asked to stop, but finishes a call in flight", async () => {
    const [stopping, reply] = [new AbortController(), { send: undefined }];
    const main = await provider("main", () => new Promise((resolve) => Object.assign(reply, { send: resolve })), {
      concurrency: 1,
    });
    const { ask } = await replica([main]);
    const settled = Promise.allSettled([1, 2].map(() => ask({ signal: stopping.signal })));
    await eventually(() => expect(reply.send).toBeDefined());
    stopping.abort();
    reply.send(answers());
    expect(await settled).toMatchObject([{ value: { kind: "answered" } }, { status: "rejected" }]);
    expect(main.requests).toHaveLength(1);
  });
});

describe("rates", () => {
  test("honours Retry-After, and a burst of 429s does not open the breaker", async () => {
    const held = [];
    const burst = () =>
      new Promise(
        (resolve) => held.push(resolve) === 8 && held.map((send) => send(slowDown({ "retry-after-ms": "200" })())),
      );
    const script = timed(inTurn(...Array(8).fill(burst), answers));
    const chain = [await provider("main", script), await provider("spare", answers)];
    const all = await (await replica(chain, { timings: { trialAfterMs: 60_000 } })).askMany(8);
    expect(all.flatMap(story)).toEqual(Array(8).fill("main answered 2"));
    expect(script.times[8] - script.times[7]).toBeGreaterThanOrEqual(199);
  });

  test("does not wait out a Retry-After that is beyond the window, nor call before it", async () => {
    const main = await provider("main", slowDown({ "retry-after": "3000" }));
    const withSpare = await replica([main, await provider("spare", answers)]);
    expect(story(await withSpare.ask())).toEqual(["main rate_limit 1", "spare answered 1"]);
    expect(story(await withSpare.ask())).toEqual(["main rate_limit 0", "spare answered 1"]);
    expect((await (await replica([main], withSpare)).ask()).kind).toBe("unanswered");
  });

  test("keeps to the rate over all replicas, and waits for the main provider rather than fall back", async () => {
    const script = timed(answers);
    const chain = [await provider("main", script, { requestsPerMinute: 2400 }), await provider("spare", answers)];
    const first = await replica(chain);
    const replicas = [first, await replica(chain, first), await replica(chain, first)];
    const started = Date.now();
    await Promise.all(replicas.map(({ askMany }) => askMany(8)));
    expect(script.times).toHaveLength(24);
    // A loaded machine can make a call late, but never early.
    for (const [index, time] of script.times.entries()) expect(time - started).toBeGreaterThanOrEqual(index * 25);
  });

  test("keeps to its concurrency", async () => {
    let [open, most] = [0, 0];
    const script = async () => {
      most = Math.max(most, ++open);
      await eventually(() => expect(most).toBeGreaterThanOrEqual(3));
      await sleep(10);
      open--;
      return answers();
    };
    const { askMany, llm, settings } = await replica([await provider("main", script, { concurrency: 3 })]);
    await askMany(12);
    expect([most, llm.capacity(settings)]).toEqual([3, 3]);
  });

  test("uses a fallback of one page a minute at that pace, without holding up a faster one", async () => {
    const slow = await provider("slow", answers, { requestsPerMinute: 1 });
    const fast = await provider("fast", answers);
    const { askMany } = await replica([await provider("main", outOfCredit), slow, fast]);
    expect(kinds([...(await askMany(10)), ...(await askMany(10))])).toEqual(["answered"]);
    expect([slow.requests.length, fast.requests.length]).toEqual([1, 19]);
  });

  test("waits for a slow fallback when it is the last one, and says so", async () => {
    const slow = await provider("slow", answers, { requestsPerMinute: 1 });
    const { ask } = await replica([await provider("main", outOfCredit), slow]);
    await ask();
    const stopping = new AbortController();
    const onWait = vi.fn(() => stopping.abort());
    await expect(ask({ onWait, signal: stopping.signal })).rejects.toThrow("aborted");
    expect(onWait).toHaveBeenCalledWith("slow: waiting its turn under the rate limit");
  });

  test("slows with each 429, and speeds up again by itself", () => {
    const throttle = createThrottle(1000);
    const gapAt = (now) => -throttle.takeTurn(now) + throttle.nextTurn();
    for (let call = 0; call < 20; call++) throttle.started(0);
    expect(gapAt(0)).toBe(0);
    throttle.refused(0, true);
    expect(gapAt(0)).toBeCloseTo(1000 / 16);
    for (let echo = 0; echo < 19; echo++) throttle.refused(0, false);
    expect(gapAt(0)).toBeCloseTo(1000 / 5);
    expect(gapAt(20_000)).toBeCloseTo(1000 / 20);
  });
});
