import { Hono } from "hono";
import type { WebEnv } from "../context.ts";
import { openApiDocument } from "./openapi.ts";
import type { Operation } from "./operation.ts";
import { recordOperations } from "./records.ts";
import { runOperations } from "./runs.ts";
import { statusOperations } from "./status.ts";

const operations = [...recordOperations, ...runOperations, ...statusOperations];

function routesOf(some: Operation[]) {
  const routes = new Hono<WebEnv>();
  for (const { method, path, respond } of some) routes.on(method, path, respond);
  return routes;
}

export const publicApiRoutes = routesOf(operations.filter((each) => each.isPublic)).get("/health", (c) =>
  c.env.health(),
);

export const apiRoutes = routesOf(operations.filter((each) => !each.isPublic))
  .get("/api/openapi.json", (c) => c.json(openApiDocument(operations, c.env.root)))
  .get("/metrics", (c) => c.env.metrics());
