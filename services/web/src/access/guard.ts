import { timingSafeEqual } from "node:crypto";
import { sha256 } from "@vigie/contracts";
import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import type { WebContext, WebEnv } from "../context.ts";
import { isForPrograms } from "../errors.tsx";
import { type Attempt, clientOf, limitedAttempts } from "./attempts.ts";
import { hasSession } from "./sessions.ts";

/** Returns a function that checks a token. Each has its own count, so mistyped logins do not stop the API's callers. */
export function tokenChecker(): (c: WebContext, guess: string) => Attempt {
  const judge = limitedAttempts();
  return (c, guess) => {
    const { peer, config, now, token, log } = c.env;
    const client = clientOf(peer, c.req.header("x-forwarded-for"), config.web.proxies);
    const attempt = judge(client, now, () => timingSafeEqual(Buffer.from(sha256(guess)), Buffer.from(sha256(token))));
    if (attempt.kind === "wrong") log.warn({ client }, "wrong token");
    if (attempt.kind === "limited") c.header("Retry-After", `${attempt.retryAfterSeconds}`);
    return attempt;
  };
}

export function tooManyAttempts(retryAfterSeconds: number): string {
  return `Too many wrong tokens. Try again in ${Math.ceil(retryAfterSeconds / 60)} min.`;
}

/** Refuses any change that a page of another site asks for, whatever the type of its body. */
export const sameOrigin: MiddlewareHandler<WebEnv> = (c, next) => {
  const isOwn =
    c.req.header("sec-fetch-site") === "same-origin" ||
    [c.env.root, c.req.url].some((address) => new URL(address).origin === c.req.header("origin"));
  if (isOwn || c.req.method === "GET" || c.req.method === "HEAD") return next();
  throw new HTTPException(403, { message: "This request came from another site, and was refused." });
};

/** Lets a request through with the bearer token or a session. A session is never subject to the limit on guesses. */
export function requireOwner(): MiddlewareHandler<WebEnv> {
  const check = tokenChecker();
  return async (c, next) => {
    const bearer = /^Bearer (.*)$/i.exec(c.req.header("authorization") ?? "")?.[1];
    if (bearer !== undefined) {
      const attempt = check(c, bearer.trim());
      if (attempt.kind === "right") return next();
      if (attempt.kind === "limited") {
        throw new HTTPException(429, { message: tooManyAttempts(attempt.retryAfterSeconds) });
      }
    } else if (await hasSession(c)) {
      return sameOrigin(c, next);
    } else if (!isForPrograms(c.env.path)) {
      const wanted = c.req.method === "GET" ? c.env.here : "/";
      return c.redirect(`${c.env.base}/login${wanted === "/" ? "" : `?next=${encodeURIComponent(wanted)}`}`, 303);
    }
    c.header("WWW-Authenticate", "Bearer");
    throw new HTTPException(401, { message: "Send the token as `Authorization: Bearer TOKEN`." });
  };
}

/** A path of this site to return to. Browsers read `//host` and `/\host` as another site. */
export function localPath(path: unknown, otherwise: string): string {
  return typeof path === "string" && /^\/(?![/\\])[!-~]*$/.test(path) ? path : otherwise;
}
