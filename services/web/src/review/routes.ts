import { hashSchema } from "@vigie/contracts";
import { Hono } from "hono";
import { localPath } from "../access/guard.ts";
import type { WebContext, WebEnv } from "../context.ts";
import { sendImage } from "../public/posters.ts";
import { submitDecision, submitEdit, submitUndo } from "./decisions.ts";
import { historyPage } from "./history-page.tsx";
import { queuePage } from "./queue-page.tsx";
import { loadRecord, recordPage } from "./record-page.tsx";

const backOf = (c: WebContext) => localPath(c.req.query("back"), "") || undefined;

export const reviewRoutes = new Hono<WebEnv>()
  .get("/review", queuePage)
  .get("/history", historyPage)
  .get("/records/:id", async (c) => recordPage(c, await loadRecord(c, c.req.param("id")), backOf(c)))
  .post("/records/:id", (c) => submitEdit(c, c.req.param("id"), backOf(c)))
  .post("/decisions", submitDecision)
  .post("/undo", submitUndo)
  .get("/images/:hash", (c) => sendImage(c, hashSchema.parse(c.req.param("hash")), "private, max-age=86400"));
