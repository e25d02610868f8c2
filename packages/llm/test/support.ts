import { configSchema } from "@vigie/contracts";
import { createLlm } from "@vigie/llm";
import { startScriptedModel } from "@vigie/scripted";
import { disposed, log, testClock, testStore } from "../../../test/support/fixtures.ts";

export const KEY = "dummy-provider-key";
const QUICK = { backoffMs: 2, trialAfterMs: 100, giveUpAfterMs: 30_000, noticeAfterMs: 20 };
export const SCHEMA = { type: "object", properties: { ok: { type: "boolean" } }, required: ["ok"] };

export const answers = () => ({ text: '{"ok":true}' });
export const errorOf = (status, error, headers) => ({ status, body: { error }, headers });
export const overloaded = () => errorOf(503, { message: "Busy, come back later" });

/** Plays the replies in order, then the last one for ever. */
export function inTurn(...scripts) {
  return (request) => (scripts.length > 1 ? scripts.shift() : scripts[0])(request);
}

/** A scripted server, and the provider that points at it. */
export async function provider(name, script, more = {}) {
  const server = disposed(await startScriptedModel(script));
  const price = { input: 1, output: 10 };
  const config = {
    name,
    api: "openai",
    model: "m",
    baseUrl: `${server.url}/v1`,
    apiKeyEnv: "LLM_PASS",
    price,
    ...more,
  };
  if (config.api === "anthropic" && !more.baseUrl) config.baseUrl = server.url;
  return Object.assign(server, { config });
}

export function question(settings, { prompt, ...more } = {}) {
  return {
    runId: "run-1",
    dryRun: false,
    settings,
    limits: {},
    work: "page",
    prompt: { system: "Say ok.", text: "A page.", images: [], schema: SCHEMA, expectedOutputTokens: 20, ...prompt },
    shares: [{ source: "school", pageId: "p1", weight: 1 }],
    accept: (answer) => (answer?.ok === true ? { value: answer } : { problem: "ok is missing" }),
    secondChance: true,
    ...more,
  };
}

/** A replica on a chain of providers. Give it another's `db` and `clock` to make a second one. */
export async function replica(providers, { db, clock = testClock(), timings, env = { LLM_PASS: KEY }, budget } = {}) {
  db ??= await testStore();
  const settings = configSchema.parse({ timezone: "Europe/Zurich", budget, providers: providers.map((p) => p.config) });
  const llm = disposed(createLlm({ db, clock, log, env }, { ...QUICK, ...timings }));
  const ask = (more) => llm.ask(question(settings, more));
  const askMany = (count, more) => Promise.all(Array.from({ length: count }, () => ask(more)));
  return { db, clock, env, settings, llm, ask, askMany };
}

export const story = ({ attempts }) => attempts.map(({ provider, result, calls }) => `${provider} ${result} ${calls}`);
export const kinds = (all) => [...new Set(all.map(({ kind }) => kind))];
export const ledger = (db) => db.selectFrom("llm_calls").selectAll().orderBy("id").execute();
export const POSTER = { mediaType: "image/png", bytes: new Uint8Array([1, 2, 3]), width: 560, height: 280 };
