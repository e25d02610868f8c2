import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { cookieScope } from "../access/sessions.ts";
import type { WebContext } from "../context.ts";
import { useVisit } from "./document.tsx";

const COOKIE = "vigie_flash";

/** What came of a form, for the page that it returns to. In a cookie, since anyone can write a link's parameters. */
interface Flash {
  done?: string;
  refused?: string;
  decisionId?: string;
  /** The record to go back to. */
  recordId?: string;
}

export function setFlash(c: WebContext, flash: Flash): void {
  const given = Object.entries(flash).filter(([, value]) => value);

  setCookie(c, COOKIE, `${new URLSearchParams(given)}`, { ...cookieScope(c), maxAge: 60 });
}

export function takeFlash(c: WebContext): Flash | undefined {
  const value = getCookie(c, COOKIE) && deleteCookie(c, COOKIE, cookieScope(c));
  return value ? Object.fromEntries(new URLSearchParams(value)) : undefined;
}

export function UndoButton({ decisionId, hotkey, label }: { decisionId: string; hotkey?: string; label?: string }) {
  const { base, here } = useVisit();
  return (
    <form method="post" action={`${base}/undo`} data-quick>
      <input type="hidden" name="back" value={here} />
      <button type="submit" name="decision" value={decisionId} data-key={hotkey} aria-label={label}>
        Undo
      </button>
    </form>
  );
}

export function Toast({ flash: { done, refused, decisionId, recordId } }: { flash: Flash }) {
  return (
    <section class="toast" aria-label="Result" data-record={recordId && `record-${recordId}`}>
      <div data-say>
        {done && <p>{done}</p>}
        {refused && (
          <p class="refusal" role="alert">
            {refused}
          </p>
        )}
      </div>
      {decisionId && <UndoButton decisionId={decisionId} hotkey="u" />}
    </section>
  );
}
