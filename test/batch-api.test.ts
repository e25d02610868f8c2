import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { answerWith, outOfCredit, readsEvents, serveLoopback } from "@vigie/scripted";
import { describe, expect, test } from "vitest";
import { startBatchModel } from "./support/batch-model.ts";
import { connectTo, disposed } from "./support/fixtures.ts";
import { installation } from "./support/installation.ts";
import { addSchools } from "./support/schools.ts";

const classify = (request) => answerWith(request, () => [{ sentiment: "positive" }]);
const numberOf = ({ text }) => Number(/n°(\d+)/.exec(text)[1]);
const never = new Promise(() => {});
const price = { input: 2, output: 10 };
const runs = async (vigie) => (await vigie.vigie("runs", "--json")).json;

function providerAt({ url }, api) {
  const baseUrl = api === "openai" ? `${url}/v1` : url;
  return { name: api, api, model: "m", baseUrl, apiKeyEnv: "ANTHROPIC_API_KEY", price };
}

async function withReviews(api, count, mode) {
  const vigie = await installation(mode);
  const batches = disposed(await startBatchModel(classify));
  const rows = Array.from({ length: count }, (_, index) => `${index},Avis n°${index} : un très bon cours.`);
  writeFileSync(join(vigie.folder, "reviews.csv"), ["id,text", ...rows].join("\n"));
  const schema = { type: "object", required: ["sentiment"], properties: { sentiment: { enum: ["positive"] } } };
  vigie.configure({
    providers: [providerAt(batches, api)],
    sources: [{ key: "reviews", file: "reviews.csv", idColumn: "id", textColumn: "text", task: "reviews" }],
    tasks: {
      reviews: { instructions: "Classify this review.", records: "one", review: false, schema, batchApi: true },
    },
    budget: { monthlyUsd: 20 },
  });
  const documents = () => batches.sent().flatMap((job) => job.flatMap((request) => request.documents.map(numberOf)));
  return { vigie, batches, documents };
}

/** The ledger's total, after checking that nothing is left pending or reserved. */
async function settledUsd(vigie) {
  const db = await connectTo(vigie.env.DATABASE_URL);
  for (const table of ["batch_requests", "batch_jobs", "deferred_pages", "llm_reservations"])
    await expect.poll(() => db.selectFrom(table).selectAll().execute(), { message: table }).toEqual([]);
  const calls = await db.selectFrom("llm_calls").selectAll().execute();
  return calls.reduce((sum, call) => sum + call.cost_usd, 0);
}

describe.each(["anthropic", "openai"])("on the %s API", (api) => {
  test("reviews share requests at half price; forgotten, truncated, rejected and expired ones cost only themselves", async () => {
    const { vigie, batches, documents: sent } = await withReviews(api, 60);
    const rejection = {
      type: "error",
      error: { type: "invalid_request_error", code: "invalid_prompt", message: "No." },
    };
    let listUsd = 0;
    batches.script = (request) => {
      const numbers = request.documents.map(numberOf);
      if (numbers.length === 1 && numbers[0] === 3) return "expired";
      if (numbers.length === 1 && numbers[0] === 4) return { status: 400, body: rejection };
      const documents = request.documents.filter((one) => numbers.length === 1 || ![3, 4, 5].includes(numberOf(one)));
      const { text } = classify({ documents });
      listUsd += (request.inputTokens * price.input + Math.ceil(text.length / 4) * price.output) / 1e6;
      return { text, truncated: numbers.includes(50) && numbers.length > 10 };
    };
    const report = await vigie.run();
    expect(report).toMatchObject({ pages: { read: 58, unread: 1, failed: 1 }, records: { created: 58 } });
    expect(report.results.find(({ outcome }) => outcome === "unread").reason).toMatch(/job expired/);
    expect(batches.sent().flat().length).toBeLessThanOrEqual(12);
    expect(report.costUsd).toBeCloseTo(listUsd / 2, 8);
    expect(await settledUsd(vigie)).toBeCloseTo(listUsd / 2, 8);

    batches.script = classify;
    batches.jobs.length = 0;
    expect(await vigie.run()).toMatchObject({ verdict: "healthy", pages: { read: 2, skipped: 58 } });
    expect(sent().sort()).toEqual([3, 4]);
  });

  test("killed before it heard of its job, and again while collecting it, a run is finished by the next with nothing paid twice", async () => {
    const { vigie, batches, documents } = await withReviews(api, 20);
    batches.addForeignJob(api, 1);
    for (const awkward of ["create", "results"]) {
      const killed = vigie.spawn("run");
      batches.intercept = (step, carryOut) => {
        const reply = carryOut();
        if (step !== awkward) return reply;
        void killed.kill();
        return never;
      };
      expect((await killed.ended).code).toBe(null);
      // Jobs of the same size, before and after, are not taken for it.
      batches.addForeignJob(api, 1);
      batches.addForeignJob(api, 1);
    }
    batches.intercept = (_step, carryOut) => carryOut();
    const report = await vigie.run();
    expect(report).toMatchObject({ verdict: "healthy", pages: { read: 20 }, records: { created: 20 } });
    expect(documents()).toHaveLength(20);
    expect(await settledUsd(vigie)).toBeCloseTo(report.costUsd, 8);
    expect((await runs(vigie)).at(-1)).toMatchObject({ pages: { read: 0 }, alerts: [{ kind: "run_incomplete" }] });
  });
});

test("an embedded run stops promptly on SIGTERM, and days later the next one saves its events", async () => {
  const vigie = await installation("embedded");
  const batches = disposed(await startBatchModel(readsEvents));
  addSchools(vigie, 3);
  vigie.configure({ providers: [providerAt(batches, "anthropic")], tasks: { events: { batchApi: true } } });
  batches.intercept = (step, carryOut) => (step === "retrieve" ? never : carryOut());
  const stopped = vigie.spawn("run");
  // Creating the embedded store is slow on a loaded machine.
  await expect.poll(() => batches.steps, { timeout: 90_000 }).toContain("retrieve");
  expect((await stopped.terminate()).stderr).toMatch(/stopped by SIGTERM/);

  batches.intercept = (_step, carryOut) => carryOut();
  vigie.setTime("2027-03-04T10:00:00Z");
  expect(await vigie.run()).toMatchObject({ verdict: "healthy", pages: { read: 3 }, records: { created: 6 } });
  expect(
    batches
      .sent()
      .flat()
      .flatMap(({ documents }) => documents),
  ).toHaveLength(3);
});

test("two runs wait past the idle time for one job, through the death of an extractor, and the later reports it", async () => {
  const { vigie, batches, documents } = await withReviews("openai", 25, "services");
  vigie.configure({ run: { idleSeconds: 4 } });
  const [, first] = await vigie.startServices();
  batches.holding = true;
  const earlier = vigie.run();
  await expect.poll(() => documents().length).toBe(25);
  await vigie.start("service", "extractor");
  const later = vigie.run();
  const db = await connectTo(vigie.env.DATABASE_URL);
  const windows = () => db.selectFrom("runs").selectAll().execute();
  await expect
    .poll(async () => (await windows()).map((run) => run.last_event_at - run.opened_at > 5000), { interval: 300 })
    .toEqual([true, true]);
  await first.kill();
  batches.holding = false;

  expect(await later).toMatchObject({ verdict: "healthy", pages: { read: 25 } });
  expect(await earlier).toMatchObject({ verdict: "healthy", pages: { skipped: 25 }, costUsd: 0 });
  expect(documents()).toHaveLength(25);
  expect(await settledUsd(vigie)).toBeCloseTo((await later).costUsd, 8);
});

test("a job refused for credit goes to the next Batch API, or leaves its pages unread; a dry run asks directly", async () => {
  const { vigie, batches } = await withReviews("openai", 3);
  const empty = disposed(await startBatchModel());
  empty.intercept = (step, carryOut) => (step === "create" ? outOfCredit({ api: "anthropic" }) : carryOut());
  const direct = { preset: "ollama", model: "m", baseUrl: `${vigie.model.url}/v1` };

  vigie.configure({ providers: [direct] });
  expect(await vigie.vigie("run")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/batchApi.*has a Batch API/s),
  });

  vigie.configure({ providers: [direct, providerAt(empty, "anthropic")] });
  vigie.model.script = classify;
  expect(await vigie.run("--dry-run")).toMatchObject({ pages: { read: 3 } });
  const refused = await vigie.run();
  expect(refused).toMatchObject({ code: 1, pages: { unread: 3 }, alerts: [{ kind: "model_unavailable" }] });
  expect(refused.results[0].reason).toMatch(/has no Batch API.*credit balance/);

  vigie.configure({ providers: [providerAt(empty, "anthropic"), providerAt(batches, "openai")] });
  expect(await vigie.run()).toMatchObject({ pages: { read: 3 }, alerts: [{ kind: "provider_down" }] });
  expect(vigie.model.requests).toHaveLength(1);
});

test("outcomes that were saved but not published when the extractor died are published by the next", async () => {
  const { vigie, batches, documents } = await withReviews("anthropic", 5, "services");
  const [, extractor] = await vigie.startServices();
  const db = await connectTo(vigie.env.DATABASE_URL);
  const rows = (table) => db.selectFrom(table).selectAll().execute();
  batches.holding = true;
  const report = vigie.run();
  await expect.poll(() => documents().length).toBe(5);
  await vigie.nats.kill();
  batches.holding = false;
  await expect.poll(() => rows("readings")).toHaveLength(5);
  await extractor.kill();
  await vigie.nats.start();
  // Past the dead extractor's leases.
  vigie.setTime("2027-03-01T10:05:00Z");
  await vigie.start("service", "extractor");
  expect(await report).toMatchObject({ verdict: "healthy", pages: { read: 5 }, records: { created: 5 } });
  expect(await settledUsd(vigie)).toBeCloseTo((await report).costUsd, 8);
  expect(documents()).toHaveLength(5);
});

test("a server that starts after a run was killed saves its answers with no new run, a gated calendar's too", async () => {
  const vigie = await installation();
  const judge = (request) => answerWith(request, ({ text }) => [{ relevant: text.includes("Swing") }]);
  const batches = disposed(await startBatchModel(judge));
  const event = (title) =>
    `BEGIN:VEVENT\r\nUID:${title}\r\nDTSTART:20270320T190000Z\r\nSUMMARY:${title}\r\nEND:VEVENT\r\n`;
  const body = `BEGIN:VCALENDAR\r\nVERSION:2.0\r\n${event("Swing")}${event("Tango")}END:VCALENDAR\r\n`;
  const calendar = disposed(
    await serveLoopback((_, response) => response.setHeader("content-type", "text/calendar").end(body)),
  );
  vigie.configure({
    providers: [providerAt(batches, "openai")],
    sources: [{ url: `${calendar.url}/all.ics`, gate: "only swing" }],
    tasks: { events: { batchApi: true } },
  });
  batches.holding = true;
  const killed = vigie.spawn("run");
  await expect.poll(() => batches.steps).toContain("retrieve");
  await killed.kill();
  await vigie.start("serve");
  const db = await connectTo(vigie.env.DATABASE_URL);
  expect(await db.selectFrom("runs").select("closed_at").execute()).toEqual([{ closed_at: null }]);
  batches.holding = false;
  await expect
    .poll(() => runs(vigie), { interval: 500 })
    .toMatchObject([{ verdict: "healthy", pages: { read: 1, lost: 0 } }]);
  expect((await vigie.vigie("records", "--json")).json).toMatchObject([{ data: { title: "Swing" } }]);
  expect(batches.sent()).toMatchObject([[{ documents: { length: 2 } }]]);
  expect(await db.selectFrom("incidents").selectAll().execute()).toEqual([]);
});
