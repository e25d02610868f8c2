import { sha256 } from "@vigie/contracts";
import { Hono } from "hono";
import type { WebEnv } from "../context.ts";
import agenda from "./agenda.css?raw";
import base from "./base.css?raw";
import charts from "./charts.css?raw";
import frame from "./frame.css?raw";
import icon from "./icon.svg?raw";
import parts from "./parts.css?raw";
import review from "./review.css?raw";
import script from "./script.js?raw";
import tables from "./tables.css?raw";

/** The hash in the address lets browsers keep a file for ever, and still see a new version at once. */
function asset(extension: string, type: string, body: string) {
  return { path: `/assets/${sha256(body).slice(0, 12)}.${extension}`, type: `${type}; charset=utf-8`, body };
}

export const assets = {
  style: asset("css", "text/css", [base, frame, parts, tables, charts, review, agenda].join("\n")),
  script: asset("js", "text/javascript", script),
  icon: asset("svg", "image/svg+xml", icon),
};

export const assetRoutes = new Hono<WebEnv>();
for (const { path, type, body } of Object.values(assets)) {
  assetRoutes.get(path, (c) =>
    c.body(body, 200, { "Content-Type": type, "Cache-Control": "public, max-age=31536000, immutable" }),
  );
}
