import { setMaxListeners } from "node:events";
import { pause } from "@vigie/runtime";
import { LRUCache } from "lru-cache";
import manifest from "../../../../package.json" with { type: "json" };
import type { ReaderDeps, SourceJob } from "../source-reader.ts";
import { Unreachable } from "../unreachable.ts";
import { HostTurns } from "./host-turns.ts";
import { JobActivity } from "./job-activity.ts";
import { errorMayPass, networkProblem, replyMayPass, retryAfterMs } from "./problems.ts";
import { BadRedirect, followRedirects } from "./redirects.ts";
import { NO_RULES, ROBOT_NAME, type RobotRules, robotRules } from "./robots.ts";
import { createTransport, type Exchange, type Reply, type Transport } from "./transport.ts";

const FIRST_BACKOFF_MS = 250;
/** A site that asks for a longer pause is left until the next run. */
const MAX_RETRY_AFTER_MS = 60_000;

/** What the server said of the version that we hold, and at which address. */
export interface Validators {
  url: string;
  etag?: string;
  lastModified?: string;
}

export interface WebRequest extends Exchange {
  validators?: Validators;
  obeyRobots: boolean;
  signal?: AbortSignal;
}

/** The web as one job sees it. */
export interface JobWeb {
  userAgent: string;
  /** The reply at the end of the redirects and retries, whatever its status. Throws `Unreachable` if there is none. */
  fetch(request: WebRequest): Promise<Reply>;
}

function conditions(url: URL, validators: Validators | undefined): Record<string, string> {
  if (validators?.url !== url.href) return {};
  const { etag, lastModified } = validators;
  return { ...(etag && { "if-none-match": etag }), ...(lastModified && { "if-modified-since": lastModified }) };
}

/** Holds what jobs share: connections, each host's queue, and each run's robots.txt files. */
export function createWeb({ env, clock }: ReaderDeps) {
  const transports = new Map<string, Transport>();
  const turns = new HostTurns();
  const robots = new LRUCache<string, { rules: Promise<RobotRules>; known: boolean }>({ max: 2000 });

  function forJob(job: SourceJob): JobWeb {
    const limits = job.config.fetch;
    const transport = transports.get(`${limits.allowPrivate}`) ?? createTransport(limits.allowPrivate, env);
    transports.set(`${limits.allowPrivate}`, transport);
    const activity = new JobActivity(job.onQueued);
    const about = `reads pages for their events${limits.contact ? `; +${limits.contact}` : ""}`;
    const userAgent = `${ROBOT_NAME}/${manifest.version} (${about})`;

    async function sendInTurn(exchange: Exchange, delayMs: number, signal?: AbortSignal): Promise<Reply> {
      const wait = activity.wait();
      const headers = { ...exchange.headers, "user-agent": userAgent };
      try {
        return await turns.take(exchange.url.host, { perHost: limits.perHost, delayMs, signal }, wait.begin, () => {
          wait.end();
          return activity.request(() => transport.send({ ...exchange, headers }, limits, signal));
        });
      } finally {
        wait.end();
      }
    }

    async function send(exchange: Exchange, delayMs: number, signal?: AbortSignal): Promise<Reply> {
      if (signal) setMaxListeners(0, signal);
      for (let attempt = 0; ; attempt++) {
        const isLast = attempt >= limits.retries || (exchange.method ?? "GET") !== "GET";
        let askedMs: number | undefined;
        try {
          const reply = await sendInTurn(exchange, delayMs, signal);
          if (!replyMayPass(reply)) return reply;
          askedMs = retryAfterMs(reply, clock());
          if (askedMs !== undefined && askedMs > MAX_RETRY_AFTER_MS) return reply;
          if (askedMs) turns.hold(exchange.url.host, askedMs);
          if (isLast) return reply;
        } catch (error) {
          signal?.throwIfAborted();
          if (isLast || !errorMayPass(error)) throw networkProblem(error, exchange.url);
        }
        if (!askedMs) await pause(FIRST_BACKOFF_MS * 3 ** attempt, signal);
      }
    }

    async function loadRules(origin: string): Promise<RobotRules> {
      const first = { url: new URL("/robots.txt", origin), headers: {} };
      try {
        return robotRules(origin, await followRedirects(first, (exchange) => send(exchange, 0, job.signal)));
      } catch (error) {
        // RFC 9309 counts a file behind endless redirects as missing.
        if (error instanceof BadRedirect) return NO_RULES;
        throw error;
      }
    }

    async function rulesFor({ origin }: URL): Promise<RobotRules> {
      const key = `${job.runId} ${origin}`;
      const shared = robots.get(key);
      const entry = shared ?? { rules: loadRules(origin), known: false };
      robots.set(key, entry);
      const wait = activity.wait();
      if (shared && !shared.known) wait.begin();
      try {
        return await entry.rules;
      } catch (error) {
        // This job's being stopped says nothing of the site.
        if (!(error instanceof Unreachable)) robots.delete(key);
        throw error;
      } finally {
        entry.known = true;
        wait.end();
      }
    }

    return {
      userAgent,
      fetch: ({ validators, obeyRobots, signal = job.signal, ...first }) =>
        followRedirects(first, async (exchange) => {
          const { url } = exchange;
          const rules = obeyRobots ? await rulesFor(url) : NO_RULES;
          if (!rules.allows(url)) {
            throw new Unreachable(`robots.txt forbids ${url.pathname}; if the site's owner agrees, set robots: false`);
          }
          const headers = { ...exchange.headers, ...conditions(url, validators) };
          return send({ ...exchange, headers }, rules.delayMs, signal);
        }),
    };
  }

  return {
    forJob,
    async close(): Promise<void> {
      await Promise.all([...transports.values()].map((transport) => transport.close()));
    },
  };
}
