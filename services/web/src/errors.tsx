import { UsageError } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { isStoreOutage } from "@vigie/store";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { ZodError } from "zod";
import type { WebContext } from "./context.ts";
import { Brand, Document, render } from "./ui/document.tsx";

/** These answer a fault in JSON, and a missing token with 401 and not with the login page. */
export const isForPrograms = (path: string) => /^\/(api\/|health\/|metrics$|agenda\.json$)/.test(path);

/** SQLSTATE. */
const INVALID_TEXT = "22021";

export function notFound(what: string): HTTPException {
  return new HTTPException(404, { message: `There is no such ${what}.` });
}

/** What the visitor is told. The text of an unexpected error goes to the log alone, since it may hold anything. */
function explain(error: Error): [ContentfulStatusCode, string] {
  if (error instanceof HTTPException) return [error.status, error.message];
  if (error instanceof ZodError) {
    return [
      400,
      error.issues.map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": ")).join("; "),
    ];
  }
  if (error instanceof UsageError) return [400, error.message];
  if ("code" in error && error.code === INVALID_TEXT) return [400, "A value holds a NUL character."];
  if (isStoreOutage(error)) return [503, "The database cannot be reached. Try again in a moment."];
  return [500, "Something went wrong. The cause is in Vigie's log."];
}

export function answerError(error: Error, c: WebContext) {
  const { path, base, log } = c.env;
  const [status, message] = explain(error);
  if (status >= 500) log.error({ path, error: describeError(error) }, "request failed");
  c.status(status);
  c.header("Cache-Control", "no-store");
  if (isForPrograms(path)) return c.json({ error: message });
  return render(
    c,
    <Document title={`Error ${status} · Vigie`}>
      <main class="alone">
        <p>
          <Brand />
        </p>
        <div class="card padded stack">
          <h1>Error {status}</h1>
          <p>{message}</p>
        </div>
        <a href={`${base}/`}>Back to the overview</a>
      </main>
    </Document>,
  );
}
