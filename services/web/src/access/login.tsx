import { Hono } from "hono";
import type { WebContext, WebEnv } from "../context.ts";
import { Brand, Document, render } from "../ui/document.tsx";
import { localPath, sameOrigin, tokenChecker, tooManyAttempts } from "./guard.ts";
import { signIn, signOut } from "./sessions.ts";

function loginPage(c: WebContext, next: unknown, problem?: string) {
  const { base } = c.env;
  return render(
    c,
    <Document title="Sign in · Vigie">
      <main class="alone">
        <h1>
          <Brand />
        </h1>
        <form method="post" action={`${base}/login`} class="card padded stack">
          <input type="hidden" name="next" value={localPath(next, "/")} />
          {problem && (
            <p class="notice bad" role="alert">
              {problem}
            </p>
          )}
          <label class="field">
            Token
            <input type="password" name="token" autocomplete="current-password" required autofocus />
          </label>
          <button type="submit" class="primary">
            Sign in
          </button>
          <p class="small muted">
            It is the value of <code>VIGIE_TOKEN</code> or, if that is not set, the token kept in Vigie's data folder.
          </p>
        </form>
        <a href={`${base}/agenda`}>Public agenda</a>
      </main>
    </Document>,
  );
}

export function loginRoutes() {
  const check = tokenChecker();
  return new Hono<WebEnv>()
    .get("/login", (c) => loginPage(c, c.req.query("next")))
    .post("/login", sameOrigin, async (c) => {
      const form = new URLSearchParams(await c.req.text());
      const attempt = check(c, (form.get("token") ?? "").trim());
      if (attempt.kind === "right") {
        await signIn(c);
        return c.redirect(c.env.base + localPath(form.get("next"), "/"), 303);
      }
      const limited = attempt.kind === "limited";
      c.status(limited ? 429 : 401);
      return loginPage(c, form.get("next"), limited ? tooManyAttempts(attempt.retryAfterSeconds) : "Wrong token.");
    })
    .post("/logout", sameOrigin, async (c) => {
      await signOut(c);
      return c.redirect(`${c.env.base}/login`, 303);
    });
}
