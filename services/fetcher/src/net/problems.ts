import { STATUS_CODES } from "node:http";
import { describeError } from "@vigie/runtime";
import { Unreachable } from "../unreachable.ts";
import { BOT_WALL, CHALLENGE_CODE } from "../walls/challenge.ts";
import { header, type Reply } from "./transport.ts";

const PASSING_STATUSES = new Set([408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524]);
const PASSING_CODES = new Set(["ECONNRESET", "ECONNREFUSED", "EPIPE", "EAI_AGAIN", "UND_ERR_SOCKET"]);

const codeOf = (error: unknown) => (error instanceof Error && "code" in error ? String(error.code) : "");

function isChallenge(reply: Reply): boolean {
  if (header(reply, "cf-mitigated") || header(reply, "x-amzn-waf-action") || header(reply, "sg-captcha")) return true;
  return [403, 429, 503].includes(reply.status) && CHALLENGE_CODE.test(reply.body.toString("latin1", 0, 100_000));
}

export function replyMayPass(reply: Reply): boolean {
  return PASSING_STATUSES.has(reply.status) && !isChallenge(reply);
}

export function errorMayPass(error: unknown): boolean {
  return PASSING_CODES.has(codeOf(error));
}

/** `Retry-After` is a number of seconds or a date. */
export function retryAfterMs(reply: Reply, now: Date): number | undefined {
  const value = header(reply, "retry-after")?.trim() ?? "";
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now.getTime();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

function adviceFor(reply: Reply): string {
  const { status } = reply;
  const retryAfter = header(reply, "retry-after");
  if (status === 404 || status === 410) return "check the address, since the page may have moved";
  if (status === 401 || status === 403) return "the site refuses this crawler or wants a login; ask its owner";
  if (retryAfter) return `the site asks for a pause (Retry-After: ${retryAfter.slice(0, 40)})`;
  if (status === 429) return "the site wants fewer requests; lower fetch.perHost";
  return status >= 500 ? "the site is in trouble; the next run tries again" : "open the address in a browser";
}

/** Why a reply is not the content that was asked for, if it is not. */
export function replyProblem(reply: Reply): string | undefined {
  if (isChallenge(reply)) return `HTTP ${reply.status}, ${BOT_WALL}`;
  if (reply.status === 200 || reply.status === 203) return undefined;
  return `${`HTTP ${reply.status} ${STATUS_CODES[reply.status] ?? ""}`.trim()}; ${adviceFor(reply)}`;
}

/** The port is closed, or does not speak TLS. */
export class NoHttps extends Unreachable {}

export function networkProblem(error: unknown, url: URL): Unreachable {
  if (error instanceof Unreachable) return error;
  const code = codeOf(error);
  if (code === "ENOTFOUND") {
    return new Unreachable(`the name ${url.hostname} does not exist; check its spelling, or whether it has expired`);
  }
  const what = /CERT|SIGNATURE|SSL|TLS/.test(code) ? "no secure connection to" : "no answer from";
  const Problem = /^(?:ECONNREFUSED|ECONNRESET|EPROTO|ERR_SSL_)/.test(code) ? NoHttps : Unreachable;
  return new Problem(`${what} ${url.host} (${describeError(error).trim()})`);
}
