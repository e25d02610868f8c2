import { createHmac, randomBytes } from "node:crypto";
import { DAY_MS } from "@vigie/runtime";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { WebContext } from "../context.ts";

const COOKIE = "vigie_session";
const SESSION_MS = 30 * DAY_MS;

const keyOf = (c: WebContext, id: string) => createHmac("sha256", c.env.token).update(`session:${id}`).digest("hex");

export function cookieScope(c: WebContext) {
  // Lax, so that a link in a mail opens signed in. No GET changes anything.
  return { path: c.env.base || "/", httpOnly: true, sameSite: "Lax", secure: c.env.root.startsWith("https:") } as const;
}

export async function signIn(c: WebContext): Promise<void> {
  const { db, now } = c.env;
  const id = randomBytes(32).toString("base64url");
  await db.deleteFrom("web_sessions").where("expires_at", "<=", now).execute();
  await db
    .insertInto("web_sessions")
    .values({ key: keyOf(c, id), expires_at: new Date(now.getTime() + SESSION_MS) })
    .execute();
  setCookie(c, COOKIE, id, { ...cookieScope(c), maxAge: SESSION_MS / 1000 });
}

export async function signOut(c: WebContext): Promise<void> {
  const id = deleteCookie(c, COOKIE, cookieScope(c));
  if (id) await c.env.db.deleteFrom("web_sessions").where("key", "=", keyOf(c, id)).execute();
}

export async function hasSession(c: WebContext): Promise<boolean> {
  const id = getCookie(c, COOKIE);
  if (!id) return false;
  const session = await c.env.db
    .selectFrom("web_sessions")
    .select("key")
    .where("key", "=", keyOf(c, id))
    .where("expires_at", ">", c.env.now)
    .executeTakeFirst();
  return session !== undefined;
}
