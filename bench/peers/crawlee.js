// Crawlee, Turndown and the Anthropic SDK. It stores nothing, and prints each page's usage and count of events.
import { readFileSync } from "node:fs";
import Anthropic from "@anthropic-ai/sdk";
import { CheerioCrawler, Configuration, LogLevel, log, RequestList } from "@crawlee/cheerio";
import Turndown from "turndown";
import { shortRequest } from "./short-prompt.js";

const { urls, modelUrl, concurrency = 16 } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const client = new Anthropic({ baseURL: modelUrl, apiKey: "dummy-key" });
const turndown = new Turndown();
const pages = [];

log.setLevel(LogLevel.OFF);
const options = {
  // A list is quicker than the queue, and a fixed concurrency spares the slow ramp that is the default.
  requestList: await RequestList.open({ sources: urls }),
  minConcurrency: concurrency,
  maxConcurrency: concurrency,
  useSessionPool: false,
  async requestHandler({ $, request }) {
    $("script, style, noscript, svg, template").remove();
    const markdown = turndown.turndown($("body").html() ?? $.html());
    const { content, usage } = await client.messages.create(shortRequest(markdown));
    pages.push({ url: request.url, usage, events: JSON.parse(content[0].text).events.length });
  },
  failedRequestHandler: ({ request }, error) => console.error(request.url, error.message),
};
await new CheerioCrawler(options, new Configuration({ persistStorage: false })).run();
console.log(JSON.stringify(pages));
