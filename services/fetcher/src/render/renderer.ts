import { once } from "node:events";
import { counted } from "@vigie/contracts";
import pLimit from "p-limit";
import type { Browser } from "playwright-core";
import { hasDate } from "../html/date-signs.ts";
import { type Forward, readHtml } from "../html/read-html.ts";
import type { Reply } from "../net/transport.ts";
import type { JobWeb } from "../net/web.ts";
import type { Reading, ReadSettings } from "../reading.ts";
import type { ReaderDeps, SourceJob } from "../source-reader.ts";
import { Unreachable } from "../unreachable.ts";
import { movedToHome } from "../walls/moved-home.ts";
import { launchBrowser } from "./browser.ts";
import { visit } from "./visit.ts";

const PAGES_AT_ONCE = 2;
/** A service that runs once a day should not hold a browser all day. */
const IDLE_MS = 30_000;

interface RenderJob {
  reply: Reply;
  html: string;
  settings: ReadSettings;
  job: SourceJob;
  web: JobWeb;
}

export interface Renderer {
  read(job: RenderJob): Promise<Reading | Forward>;
  close(): Promise<void>;
}

export function createRenderer({ env, log }: ReaderDeps): Renderer {
  const inTurn = pLimit(PAGES_AT_ONCE);
  let launched: Promise<Browser> | undefined;
  let idle: NodeJS.Timeout | undefined;

  async function browser(): Promise<Browser> {
    launched ??= launchBrowser(env, log);
    const current = launched;
    const [result] = await Promise.allSettled([current]);
    if (result.status === "fulfilled" && result.value.isConnected()) return result.value;
    if (launched === current) launched = undefined;
    if (result.status === "rejected") throw result.reason;
    return browser();
  }

  async function close(): Promise<void> {
    clearTimeout(idle);
    const closing = launched;
    launched = undefined;
    // A browser that never started, or has died, needs no closing.
    await Promise.allSettled([closing?.then((started) => started.close())]);
  }

  async function render({ reply, html, settings, job, web }: RenderJob) {
    job.signal?.throwIfAborted();
    const { timeoutSeconds } = job.config.fetch;
    const options = {
      userAgent: web.userAgent,
      timezoneId: settings.zone,
      serviceWorkers: "block",
      acceptDownloads: false,
    } as const;
    const context = await (await browser()).newContext(options);
    const ended = new AbortController();
    const end = () => ended.abort();
    const timer = setTimeout(end, timeoutSeconds * 1000);
    job.signal?.addEventListener("abort", end);
    try {
      const { signal } = ended;
      const visited = await Promise.race([
        visit(context, {
          reply,
          html,
          web,
          obeyRobots: job.source.robots !== false,
          patienceMs: timeoutSeconds * 500,
          signal,
        }),
        once(signal, "abort").then(() => undefined),
      ]);
      if (visited) return visited;
      throw new Unreachable(`the page's scripts ran past the limit of ${timeoutSeconds} s (fetch.timeoutSeconds)`);
    } finally {
      clearTimeout(timer);
      job.signal?.removeEventListener("abort", end);
      end();
      await context.close();
    }
  }

  async function read(job: RenderJob): Promise<Reading | Forward> {
    const { html, url, failures } = await render(job);
    const { maxMegabytes } = job.job.config.fetch;
    if (html.length > maxMegabytes * 1e6)
      throw new Unreachable(`over the size limit of ${maxMegabytes} MB (fetch.maxMegabytes)`);
    if (!url.protocol.startsWith("http") || movedToHome(job.reply.url, url)) {
      throw new Unreachable(`the page's scripts lead away from it, to ${failures.at(-1)?.what ?? url.href}`);
    }
    const reading = await readHtml(html, url, job.settings, true);
    if ("forwardsTo" in reading || failures.length === 0) return reading;
    const own = failures.find(({ isOwn }) => isOwn);
    if (own && !hasDate(reading.text) && !reading.events) {
      throw new Unreachable(`the page shows no date, and its scripts failed to load ${own.what}`);
    }
    reading.leads.notes.push(
      `${counted(failures.length, "request")} of the page's scripts failed, such as ${(own ?? failures[0])?.what}`,
    );
    return reading;
  }

  return {
    close,
    read: (job) =>
      inTurn(async () => {
        clearTimeout(idle);
        try {
          return await read(job);
        } finally {
          clearTimeout(idle);
          if (inTurn.activeCount === 1) idle = setTimeout(close, IDLE_MS).unref();
        }
      }),
  };
}
