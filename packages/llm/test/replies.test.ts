import { once } from "node:events";
import { createServer } from "node:net";
import { providerSchema } from "@vigie/contracts";
import { serveLoopback } from "@vigie/scripted";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { onCleanup } from "../../../test/support/cleanup.ts";
import { disposed } from "../../../test/support/fixtures.ts";
import { anthropicReply } from "../src/calls/anthropic.ts";
import { classify } from "../src/calls/classify.ts";
import { openaiReply } from "../src/calls/openai.ts";
import { createTransport } from "../src/calls/transport.ts";
import { providersOf, withDefaults } from "../src/providers/provider.ts";
import { answers, errorOf, KEY, POSTER, provider, question } from "./support.ts";

/** One request through the real SDK. */
async function send(config, { prompt, connectMs = 5000, callMs = 20_000, env = { LLM_PASS: KEY } } = {}) {
  const target = withDefaults(providerSchema.parse(config));
  const sender = await disposed(createTransport(env)).senderFor(target, { connectMs, callMs });
  return sender({ provider: target, prompt: question({}, { prompt }).prompt, outputCap: 700 });
}

async function replyTo(api, reply, options) {
  return send((await provider("p", () => reply, { api })).config, options);
}

const ok = (body) => ({ status: 200, body });
const message = (stop_reason, content, usage = { input_tokens: 9, output_tokens: 2 }) =>
  ok({ content, stop_reason, usage });
const completion = (finish_reason, message, usage = { prompt_tokens: 9, completion_tokens: 2 }) =>
  ok({ choices: [{ finish_reason, message }], usage });
const valid = [{ type: "text", text: '{"ok":true}' }];
const google = (status, error) => ({ status, body: [{ error: { code: status, ...error } }] });
const googleQuota = (...ids) => ({
  message: "You exceeded your current quota.",
  details: [{ violations: ids.map((quotaId) => ({ quotaId })) }, { retryDelay: "7s" }],
});

test.each([
  [
    "quota",
    "an empty account as a 400",
    "anthropic",
    errorOf(400, { message: "Sorry: your credit balance is too low." }),
  ],
  [
    "quota",
    "a spend cap as a 429",
    "anthropic",
    errorOf(429, { details: { error_code: "enforced_spend_limit_reached" } }),
  ],
  ["quota", "an empty account as a 429", "openai", errorOf(429, { type: "insufficient_quota", message: "Top up." })],
  ["quota", "a bare 402", "openai", { status: 402, body: "" }],
  ["quota", "a daily quota in a list", "openai", google(429, googleQuota("TokensPerMinute", "RequestsPerDay"))],
  ["rate_limit", "a quota a minute in a list", "openai", google(429, googleQuota("RequestsPerMinute"))],
  [
    "rate_limit",
    "a 402 that clears",
    "openai",
    errorOf(402, { metadata: { limit_source: "openrouter_in_flight_budget" } }),
  ],
  ["rate_limit", "a spent allowance", "openai", errorOf(429, { message: "Limit 900, Used 850, Requested 80" })],
  ["rate_limit", "a 429 inside a 200", "openai", ok({ error: { code: 429, message: "Slow down" } })],
  ["auth", "a 401", "anthropic", errorOf(401, { message: "Who are you?" })],
  ["auth", "a bad key as a 400", "openai", google(400, { message: "Please pass a valid API key" })],
  ["auth", "an account on hold", "anthropic", errorOf(400, { details: { error_code: "organization_on_hold" } })],
  ["misconfigured", "an unknown model", "anthropic", errorOf(404, { message: "No model by that name" })],
  ["misconfigured", "a body with no error key", "openai", { status: 422, body: { message: { detail: ["extra"] } } }],
  ["misconfigured", "a schema that mentions images", "openai", errorOf(400, { message: "Bad schema at image_url" })],
  ["page_rejected", "a request over the allowance", "openai", errorOf(429, { message: "Limit 900, Requested 4000" })],
  ["page_rejected", "a long prompt", "anthropic", errorOf(400, { message: "prompt is too long for this model" })],
  ["page_rejected", "a broken image", "anthropic", errorOf(400, { message: "This image cannot be decoded" })],
  ["page_rejected", "a moderation 403", "openai", errorOf(403, { message: "Your input was flagged" })],
  ["unusable", "a refusal", "anthropic", message("refusal", [])],
  ["unusable", "valid text under a bad stop reason", "anthropic", message("schema_enforcement_failed", valid)],
  ["unusable", "a filter with no message", "openai", completion("content_filter: OTHER")],
  ["unusable", "a refusal beside content", "openai", completion("stop", { content: "{}", refusal: "No." })],
  ["unusable", "prose", "openai", completion("stop", { content: "Nothing to report." })],
  [
    "unusable",
    "a 400 that quotes the page",
    "openai",
    errorOf(400, { code: "json_validate_failed", failed_generation: "credit balance" }),
  ],
  ["transient", "a 529", "anthropic", errorOf(529, { type: "overloaded_error" })],
  ["transient", "a proxy's page", "openai", { status: 502, body: "<p>Check your credit balance</p>" }],
  [
    "transient",
    "a login page as a 200",
    "anthropic",
    { status: 200, body: "<p>Log in</p>", headers: { "content-type": "text/html" } },
  ],
  ["transient", "an empty 200", "openai", ok("")],
  ["transient", "a blank 200", "anthropic", ok("  ")],
  ["transient", "a 200 with no choice", "openai", ok({ choices: [] })],
  [
    "transient",
    "a server that gives up midway",
    "openai",
    completion("insufficient_system_resource", { content: "{}" }),
  ],
  ["transient", "a dropped connection", "anthropic", (response) => response.destroy()],
  [
    "transient",
    "a body cut short",
    "openai",
    (response) => response.writeHead(200, { "content-type": "application/json" }).write("{", () => response.destroy()),
  ],
])("classifies as %s %s (%s)", async (errorClass, _, api, reply) => {
  expect((await replyTo(api, reply)).failure.class).toBe(errorClass);
});

test.each(["anthropic", "openai"])(
  "ends a call whose body stalls, and counts it as possibly charged (%s)",
  async (api) => {
    const stall = (response) => response.writeHead(200, { "content-type": "application/json" }).write("{");
    expect(await replyTo(api, stall, { callMs: 100 })).toEqual({
      failure: { class: "transient", message: "no answer within 0.1 s" },
      usage: "unknown",
    });
  },
);

test("gives up on a connection that is never completed, long before the call's own timeout", async () => {
  const sockets = [];
  const mute = createServer((socket) => sockets.push(socket));
  await once(mute.listen(0, "127.0.0.1"), "listening");
  onCleanup(() => [mute.close(), sockets.map((socket) => socket.destroy())]);
  const config = { api: "openai", model: "m", baseUrl: `https://127.0.0.1:${mute.address().port}` };
  const reply = await send(config, { connectMs: 50 });
  expect(reply).toEqual({ failure: { class: "transient", message: expect.stringMatching(/failed: .*time/i) } });
});

test.each(["anthropic", "openai"])(
  "makes one request only, and marks a cut-off answer for splitting (%s)",
  async (api) => {
    const server = await provider("p", () => errorOf(500, {}), { api });
    await send(server.config);
    expect(server.requests).toHaveLength(1);
    const reply = await replyTo(api, { text: '{"ok":', truncated: true });
    expect(reply).toMatchObject({ failure: { class: "unusable", tooLarge: "output" }, usage: { outputTokens: 2 } });
  },
);

test("finds the answer after thinking, in parts and inside a fence, and counts cached tokens once", async () => {
  const cached = { input_tokens: 10, cache_read_input_tokens: 500, cache_creation_input_tokens: 90, output_tokens: 7 };
  expect(
    await replyTo("anthropic", message("end_turn", [{ type: "thinking", thinking: "Hm" }, ...valid], cached)),
  ).toEqual({
    answer: { ok: true },
    usage: { inputTokens: 600, cacheReadTokens: 500, cacheWriteTokens: 90, outputTokens: 7 },
  });
  const usage = {
    prompt_tokens: 600,
    completion_tokens: 7,
    total_tokens: 650,
    prompt_tokens_details: { cached_tokens: 500 },
  };
  const content = [{ type: "text", text: '<think>Hm</think>\n```json\n{"ok":true}\n```' }];
  expect(await replyTo("openai", completion("stop", { content }, usage))).toEqual({
    answer: { ok: true },
    usage: { inputTokens: 600, cacheReadTokens: 500, outputTokens: 50 },
  });
  expect(await replyTo("openai", completion("stop", { content: "{}" }, null))).toEqual({
    answer: {},
    usage: "unknown",
  });
});

test("does not believe a server that read only part of the prompt", async () => {
  const counting = (prompt_tokens) => completion("stop", { content: "{}" }, { prompt_tokens, completion_tokens: 1 });
  const long = { prompt: { text: "cours ".repeat(6000) } };
  expect((await replyTo("openai", counting(4098), long)).failure).toMatchObject({
    class: "page_rejected",
    tooLarge: "input",
  });
  expect((await replyTo("openai", counting(7300), long)).answer).toEqual({});
  const ollama = await provider("p", () => counting(3000), { preset: "ollama" });
  expect((await send(ollama.config, long)).failure.class).toBe("page_rejected");
});

test("reads Retry-After as seconds, milliseconds, a date or a field of the body", () => {
  const wait = (headers, body = {}) => classify({ status: 429, body, headers: new Headers(headers) }).retryAfterMs;
  expect(wait({ "retry-after": "12" })).toBe(12_000);
  expect(wait({ "retry-after": "1", "retry-after-ms": "250" })).toBe(250);
  expect(wait({ "retry-after": "Mon, 01 Mar 2027 10:00:09 GMT", date: "Mon, 01 Mar 2027 10:00:00 GMT" })).toBe(9000);
  expect(wait({}, google(429, googleQuota("RequestsPerMinute")).body)).toBe(7000);
  expect(wait({ "retry-after": "soon" })).toBeUndefined();
});

test("takes no arbitrary body for an answer", () => {
  const keys = fc.constantFrom("error", "message", "code", "type", "choices", "content", "usage", "details");
  const body = fc.oneof(
    fc.jsonValue(),
    fc.dictionary(keys, fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.jsonValue()))),
  );
  const property = fc.property(body, fc.integer({ min: 200, max: 599 }), (value, status) => {
    expect(classify({ status, body: value }).message).toMatch(/^HTTP \d{3}/);
    expect(anthropicReply(value).failure && openaiReply(value).failure).toBeTruthy();
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test("gives Claude a cached system block, the poster and the schema, and nothing that it refuses", async () => {
  const claude = await provider("p", answers, { api: "anthropic" });
  await send(claude.config, { prompt: { images: [POSTER], text: "Bal \ud83d" } });
  expect(claude.requests[0].body).toEqual({
    model: "m",
    max_tokens: 700,
    system: [{ type: "text", text: "Say ok.", cache_control: { type: "ephemeral" } }],
    messages: [
      {
        role: "user",
        content: [
          { type: "image", source: { type: "base64", media_type: "image/png", data: "AQID" } },
          { type: "text", text: "Bal \ufffd" },
        ],
      },
    ],
    output_config: {
      format: { type: "json_schema", schema: expect.objectContaining({ additionalProperties: false }) },
    },
  });
});

test.each([
  ["openai", ["max_completion_tokens"], "json_schema", false],
  ["gemini", ["max_tokens"], "json_schema", false],
  ["deepseek", ["max_tokens"], "json_object", true],
  ["mistral", ["max_tokens"], "json_schema", false],
  ["groq", ["max_tokens"], "json_object", true],
  ["openrouter", ["max_tokens", "provider"], "json_schema", false],
  ["ollama", ["max_tokens"], "json_schema", true],
  ["llama.cpp", ["max_tokens"], "json_schema", true],
])("speaks the dialect of %s", async (preset, parameters, format, showsSchema) => {
  const server = await provider("p", answers, { preset });
  expect((await send(server.config)).answer).toEqual({ ok: true });
  const [{ body, system }] = server.requests;
  expect(Object.keys(body).sort()).toEqual(["messages", "model", "response_format", ...parameters].sort());
  expect(body.response_format.type).toBe(format);
  expect(system.includes('"required":["ok"]')).toBe(showsSchema);
});

test.each(["anthropic", "openai"])("sends nothing from the process's own variables (%s)", async (api) => {
  const [server, elsewhere] = await Promise.all([provider("p", answers, { api }), provider("other", answers)]);
  onCleanup(() => vi.unstubAllEnvs());
  for (const vendor of ["ANTHROPIC", "OPENAI"]) {
    for (const name of ["API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"])
      vi.stubEnv(`${vendor}_${name}`, "stray");
    vi.stubEnv(`${vendor}_CUSTOM_HEADERS`, "X-Extra: stray\nAuthorization: Bearer stray");
    vi.stubEnv(`${vendor}_BASE_URL`, elsewhere.url);
  }
  await send(server.config);
  await send({ ...server.config, apiKeyEnv: undefined }, { env: { OPENAI_API_KEY: "stray" } });
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, "Bearer none"]);
  expect(JSON.stringify(server.requests.map(({ headers }) => headers))).not.toContain("stray");
});

test("follows no redirect, and says what to correct", async () => {
  const elsewhere = await provider("other", answers);
  const location = `${elsewhere.url}/v1/chat/completions`;
  const moved = disposed(await serveLoopback((_, response) => response.writeHead(307, { location }).end()));
  const { failure } = await send({ ...elsewhere.config, baseUrl: moved.url });
  expect(failure).toMatchObject({ class: "misconfigured", message: expect.stringContaining("baseUrl") });
  expect(elsewhere.requests).toEqual([]);
});

test("reports a malformed address from the environment as a wrong setting", async () => {
  const env = { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: "not an address" };
  const [target] = providersOf({ providers: [] }, env);
  const sender = await disposed(createTransport(env)).senderFor(target, { connectMs: 5000, callMs: 5000 });
  const { failure } = await sender({ provider: target, prompt: question({}).prompt, outputCap: 10 });
  expect(failure.class).toBe("misconfigured");
});
