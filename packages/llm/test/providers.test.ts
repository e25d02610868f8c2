import { configSchema, PRESET_NAMES, providerSchema } from "@vigie/contracts";
import { estimateCost, estimateImageTokens, providersOf, schemaProblems } from "@vigie/llm";
import { describe, expect, test } from "vitest";
import { outputCapFor, whyPassedOver } from "../src/providers/fit.ts";
import { timeoutsOf } from "../src/providers/provider.ts";
import { adaptSchema } from "../src/providers/schema-dialect.ts";

const settingsOf = (...providers) => configSchema.parse({ providers });
const resolved = (written) => providersOf(settingsOf(written), {})[0];

describe("configuration", () => {
  test.each(PRESET_NAMES)("the %s preset takes one line, and parses its own output unchanged", (preset) => {
    const parsed = providerSchema.parse({ preset, model: "m" });
    expect(parsed.name).toBe(preset);
    expect(providerSchema.parse(JSON.parse(JSON.stringify(parsed)))).toEqual(parsed);
  });

  test.each([
    ["gemini", "GEMINI_API_KEY"],
    [{ api: "openai", model: "m" }, "OPENAI_API_KEY"],
    [{ api: "openai", model: "m", baseUrl: "https://llm.example/v1" }, undefined],
    [{ api: "openai", model: "m", baseUrl: "http://127.0.0.1:9000/v1" }, undefined],
    [{ api: "openai", model: "m", baseUrl: "https://api.openai.com.llm.example/v1" }, undefined],
    [{ api: "openai", model: "m", baseUrl: "https://api.deepseek.com/v1" }, "DEEPSEEK_API_KEY"],
    [{ api: "anthropic", model: "m", baseUrl: "https://api.deepseek.com/anthropic" }, "DEEPSEEK_API_KEY"],
    [{ api: "anthropic", model: "m", baseUrl: "https://llm.example" }, undefined],
    [{ api: "anthropic", model: "m", baseUrl: "http://127.0.0.1:9000" }, "ANTHROPIC_API_KEY"],
    [{ preset: "anthropic", baseUrl: "https://gateway.example" }, "ANTHROPIC_API_KEY"],
    [{ preset: "ollama", model: "m" }, undefined],
  ])("%j is sent the key in %s", (written, variable) => {
    expect(resolved(written).apiKeyEnv).toBe(variable);
  });

  test.each([
    [{ preset: "deepseek", apiKeyEnv: "OPENAI_API_KEY" }, "apiKeyEnv", "would be sent to api.deepseek.com"],
    [{ preset: "openai", baseUrl: "https://api.mistral.ai/v1" }, "apiKeyEnv", "MISTRAL_API_KEY"],
    [{ preset: "openai", apiKeyEnv: "sk-1234" }, "apiKeyEnv", "not the key"],
    [{ preset: "openai", baseUrl: "https://me:pw@llm.example" }, "baseUrl", "password"],
    [{ preset: "openai", baseUrl: "llm.example" }, "baseUrl", "full address"],
    ["ollama", "model", "{ preset: ollama, model: NAME }"],
    [{ model: "m" }, "api", "give a preset"],
  ])("refuses %j, naming the fix", (written, key, words) => {
    const { issues } = providerSchema.safeParse(written).error;
    expect(issues).toMatchObject([{ path: [key], message: expect.stringContaining(words) }]);
  });

  test("takes providers and their addresses from the environment only when none is listed", () => {
    const env = { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "b", OPENAI_BASE_URL: "http://127.0.0.1:9000/v1" };
    const addresses = (settings, variables) => providersOf(settings, variables).map(({ baseUrl }) => baseUrl);
    expect(addresses(settingsOf(), env)).toEqual(["https://api.anthropic.com", env.OPENAI_BASE_URL]);
    expect(addresses(settingsOf(), { ...env, ANTHROPIC_API_KEY: " " })).toEqual([env.OPENAI_BASE_URL]);
    expect(addresses(settingsOf("openai"), env)).toEqual(["https://api.openai.com/v1"]);
  });

  test("scales timeouts to the work, unless told otherwise", () => {
    const seconds = (more) =>
      ["probe", "page", "long", "batch"].map(
        (work) => timeoutsOf(resolved({ preset: "openai", ...more }), work).callMs / 1000,
      );
    expect(seconds({})).toEqual([30, 120, 300, 300]);
    expect(seconds({ timeoutSeconds: 9 })).toEqual([9, 9, 9, 9]);
    expect(seconds({ timeoutSeconds: { long: 500 } })).toEqual([30, 120, 500, 300]);
  });

  test("estimates a cost from the table or the user's price, and never takes an unknown price for zero", () => {
    const usd = (written, inputTokens = 50_000) =>
      estimateCost(settingsOf(written), {}, { inputTokens, outputTokens: 1000 }).usd;
    expect(usd("anthropic")).toBeCloseTo(0.11);
    expect(usd({ preset: "anthropic", model: "claude-haiku-4-5-20251001" })).toBeCloseTo(0.055);
    expect(usd({ preset: "anthropic", model: "claude-haiku-5-5" }, 200_000)).toBeCloseTo(0.1025, 5);
    expect(usd({ preset: "anthropic", price: { input: 20, output: 0 } })).toBeCloseTo(1);
    expect(usd({ preset: "ollama", model: "m" })).toBe(0);
    expect(usd({ preset: "groq", model: "m" })).toBeUndefined();
    expect(estimateCost(settingsOf(), {}, { inputTokens: 1, outputTokens: 1 })).toBeUndefined();
    expect([estimateImageTokens(560, 281), estimateImageTokens(8000, 8000)]).toEqual([220, 4784]);
  });
});

describe("passing over", () => {
  const size = { bytes: 9000, images: 0, imageTokens: 0, expectedOutputTokens: 500 };
  const why = (more, limits, measured) =>
    whyPassedOver(resolved({ preset: "anthropic", ...more }), size, limits, measured)?.message;

  test("goes by price, quality and latency, and what is undeclared does not meet a limit", () => {
    expect(why({ quality: 4 }, { maxPrice: { input: 2 }, minQuality: 4, maxLatencySeconds: 5 }, 5)).toBeUndefined();
    expect(why({}, { maxPrice: { output: 9 } })).toContain("output price of 10");
    expect(why({ model: "m" }, { maxPrice: { input: 99 } })).toContain("unknown");
    expect(why({}, { minQuality: 1 })).toContain("not declared");
    expect(why({}, { maxLatencySeconds: 5 }, 6)).toContain("6.0 s");
    expect(why({ latencySeconds: 4 }, { maxLatencySeconds: 5 }, 6)).toBeUndefined();
  });

  test("leaves room in the context for the answer", () => {
    expect(why({ contextTokens: 3400 }, {})).toContain("do not fit");
    expect(why({ contextTokens: 4096 }, {})).toBeUndefined();
    expect(outputCapFor(resolved({ preset: "anthropic", contextTokens: 4096 }), size)).toBe(1096);
  });
});

describe("schemas", () => {
  const text = { type: "string" };
  const object = (properties, required = []) => ({ type: "object", properties, required });
  const envelope = (record, more) => ({
    ...object(
      {
        documents: {
          type: "array",
          items: object({ id: text, records: { type: "array", items: record } }, ["id", "records"]),
        },
      },
      ["documents"],
    ),
    ...more,
  });
  const many = (count, schema) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`f${index}`, schema]));
  const problems = (preset, record, more) => schemaProblems(settingsOf(preset).providers, envelope(record, more));
  const job = object(
    {
      pay: { type: "integer", minimum: 0, description: "A year" },
      link: { type: "string", format: "uri" },
      level: { enum: ["junior", "senior"] },
    },
    ["pay"],
  );

  test("keeps optional properties optional for Claude, and puts bounds in words", () => {
    expect(adaptSchema(job, "anthropic").schema).toEqual({
      type: "object",
      properties: {
        pay: { type: "integer", description: "A year (minimum: 0)" },
        link: { type: "string", description: '(format: "uri")' },
        level: { type: "string", enum: ["junior", "senior"] },
      },
      required: ["pay"],
      additionalProperties: false,
    });
  });

  test("makes them required and nullable for OpenAI", () => {
    expect(adaptSchema(job, "openai").schema).toMatchObject({
      properties: {
        pay: { type: "integer" },
        link: { type: ["string", "null"] },
        level: { anyOf: [{ type: "string", enum: ["junior", "senior"] }, { type: "null" }] },
      },
      required: ["pay", "link", "level"],
    });
  });

  test("writes out references, allOf and oneOf, and leaves alone properties named like keywords", () => {
    const place = { allOf: [{ $ref: "#/$defs/named" }, object({ format: { oneOf: [text, { const: 1 }] } })] };
    const schema = { ...object({ from: place, to: place }), $defs: { named: object({ title: text }, ["title"]) } };
    const { schema: adapted, problems: found } = adaptSchema(schema, "anthropic");
    expect(found).toEqual([]);
    expect(adapted.properties.to).toEqual({
      ...object({ title: text, format: { anyOf: [text, { type: "number", enum: [1] }] } }, ["title"]),
      additionalProperties: false,
    });
  });

  test.each([
    [
      "anthropic",
      object({ extra: { type: "object", additionalProperties: text } }),
      "extra is an object with free keys",
    ],
    ["openai", object({ tags: { type: "array", items: {} } }), "tags[] may be any value"],
    ["openai", object({ pair: { type: "array", prefixItems: [text] } }), "pair needs one schema"],
    ["anthropic", object({ boss: { $ref: "https://schemas.example/person" } }), "boss refers to"],
    ["anthropic", object(many(25, text)), "25 optional properties, and the most is 24"],
    ["anthropic", object(many(17, { type: ["string", "null"] })), "17 properties of several types"],
    ["openai", object({ code: { enum: Object.keys(many(1001)) } }), "1001 enum values"],
  ])("names what %s cannot accept (%#)", (preset, record, words) => {
    expect(problems(preset, record)).toEqual([expect.stringContaining(words)]);
    expect(problems("deepseek", record)).toEqual([]);
  });

  test("holds each provider to its own limits only", () => {
    expect(problems("anthropic", object(many(24, text)))).toEqual([]);
    expect(problems("openai", object(many(40, text)))).toEqual([]);
    expect(schemaProblems([], envelope(object(many(40, text))))).toEqual([expect.stringMatching(/^claude cannot/)]);
  });

  test("refuses a schema that contains itself, or that multiplies without end", () => {
    const tree = { $defs: { node: object({ child: { $ref: "#/$defs/node" } }) } };
    expect(problems("anthropic", object({ root: { $ref: "#/$defs/node" } }), tree)).toEqual([
      expect.stringContaining("root.child contains itself"),
    ]);
    const doubling = Array.from({ length: 40 }, (_, level) => [
      level,
      object(many(2, { $ref: `#/$defs/${level + 1}` })),
    ]);
    const $defs = { ...Object.fromEntries(doubling), 40: text };
    expect(problems("openai", { $ref: "#/$defs/0" }, { $defs }).join()).toContain("too large");
  });
});
