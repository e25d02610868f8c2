import { raw } from "hono/html";
import { type Child, createContext, useContext } from "hono/jsx";
import { assets } from "../assets/assets.ts";
import type { Visit, WebContext } from "../context.ts";

const VisitContext = createContext<Visit | undefined>(undefined);

export function useVisit(): Visit {
  const visit = useContext(VisitContext);
  if (!visit) throw new Error("a view was rendered outside a request");
  return visit;
}

/** Views are synchronous: handlers load, views show. */
export function markup(c: WebContext, view: Child): string {
  return `${<VisitContext.Provider value={c.env}>{view}</VisitContext.Provider>}`;
}

export function render(c: WebContext, view: Child) {
  return c.html(markup(c, view));
}

export function Document(props: { title: string; lang?: string; head?: Child; children: Child }) {
  const { base } = useVisit();
  return (
    <>
      {raw("<!doctype html>")}
      <html lang={props.lang ?? "en"}>
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{props.title}</title>
          <link rel="icon" href={base + assets.icon.path} />
          <link rel="stylesheet" href={base + assets.style.path} />
          {props.head}
        </head>
        <body>{props.children}</body>
      </html>
    </>
  );
}

export function Brand() {
  return (
    <span class="brand">
      <img src={useVisit().base + assets.icon.path} alt="" width="22" height="22" />
      Vigie
    </span>
  );
}
