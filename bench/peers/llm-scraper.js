// llm-scraper in markdown mode. The browser runs no script, loads nothing but the page, and can resolve no name.
import { readFileSync } from "node:fs";
import { createAnthropic } from "@ai-sdk/anthropic";
import { jsonSchema, Output } from "ai";
import LLMScraper from "llm-scraper";
import { chromium } from "playwright-core";
import { INSTRUCTIONS, SCHEMA } from "./short-prompt.js";

const { urls, modelUrl, executablePath } = JSON.parse(readFileSync(process.argv[2], "utf8"));
globalThis.AI_SDK_LOG_WARNINGS = false;
const scraper = new LLMScraper(
  createAnthropic({ baseURL: `${modelUrl}/v1`, apiKey: "dummy-key" })("claude-sonnet-4-5"),
);
const args = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*"];
const browser = await chromium.launch({ executablePath, args });
const pages = [];
try {
  const context = await browser.newContext({ javaScriptEnabled: false });
  await context.route("**/*", (route) => (urls.includes(route.request().url()) ? route.continue() : route.abort()));
  const page = await context.newPage();
  for (const url of urls) {
    await page.goto(url, { waitUntil: "domcontentloaded", timeout: 120_000 });
    const output = Output.object({ schema: jsonSchema(SCHEMA) });
    const { data } = await scraper.run(page, output, { format: "markdown", system: INSTRUCTIONS });
    pages.push({ url, events: data.events.length });
  }
} finally {
  await browser.close();
}
console.log(JSON.stringify(pages));
