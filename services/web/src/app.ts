import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { requireOwner } from "./access/guard.ts";
import { loginRoutes } from "./access/login.tsx";
import { apiRoutes, publicApiRoutes } from "./api/routes.ts";
import { assetRoutes } from "./assets/assets.ts";
import type { WebEnv } from "./context.ts";
import { answerError, notFound } from "./errors.tsx";
import { overviewRoutes } from "./overview/routes.tsx";
import { publicRoutes } from "./public/routes.tsx";
import { reviewRoutes } from "./review/routes.ts";
import { runRoutes } from "./runs/routes.tsx";
import { sourceRoutes } from "./sources/routes.tsx";

const MAX_BODY_BYTES = 256 * 1024;
const SELF = ["'self'"];
const NONE = ["'none'"];
/** The owner's site may frame the agenda, show the posters and fetch the feeds. */
const EMBEDDABLE = /^\/(agenda(\.\w+)?$|posters\/|assets\/)/;

function headers(embeddable: boolean) {
  return secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: NONE,
      scriptSrc: SELF,
      styleSrc: SELF,
      imgSrc: SELF,
      connectSrc: SELF,
      formAction: SELF,
      baseUri: NONE,
      ...(!embeddable && { frameAncestors: NONE }),
    },
    xFrameOptions: !embeddable && "DENY",
    crossOriginResourcePolicy: embeddable ? "cross-origin" : "same-origin",
    // With no referrer at all, browsers also blank the Origin that the check on forms relies on.
    referrerPolicy: "same-origin",
    // It would bind the owner's whole domain, so it is the proxy's to set.
    strictTransportSecurity: false,
  });
}

export function createApp() {
  const [open, closed] = [headers(true), headers(false)];
  const app = new Hono<WebEnv>({ getPath: (_, options) => options?.env?.path ?? "/" });
  app.onError(answerError);
  app.notFound((c) => answerError(notFound("page"), c));
  app.use((c, next) => {
    c.header("Cache-Control", "no-store");
    return (EMBEDDABLE.test(c.env.path) ? open : closed)(c, next);
  });
  app.use(
    bodyLimit({
      maxSize: MAX_BODY_BYTES,
      onError() {
        throw new HTTPException(413, { message: `A request may hold ${MAX_BODY_BYTES / 1024} KB at most.` });
      },
    }),
  );

  app.route("/", assetRoutes);
  app.route("/", loginRoutes());
  app.route("/", publicRoutes());
  app.route("/", publicApiRoutes);

  // Whatever is not answered above needs the token, so a new route is private unless it is put there.
  app.use(requireOwner());
  for (const routes of [overviewRoutes, reviewRoutes, runRoutes, sourceRoutes, apiRoutes]) app.route("/", routes);
  return app;
}
