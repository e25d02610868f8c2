import { z } from "zod";
import { feedSchema, sinceSchema } from "../public/changes.ts";
import type { Described } from "./operation.ts";

const language = z.object({ lang: z.enum(["en", "fr"]).optional() });
const feed = { method: "get", isPublic: true, statuses: { 200: "The feed." } } as const;

const FEEDS: Described[] = [
  { ...feed, path: "/agenda.ics", summary: "Published events, as iCalendar", query: language, answer: "text/calendar" },
  { ...feed, path: "/agenda.rss", summary: "Published events, as RSS", query: language, answer: "application/rss+xml" },
  {
    ...feed,
    path: "/agenda.json",
    summary: "Upcoming published events or, with `since`, what changed",
    query: z.object({ since: sinceSchema.optional() }),
    answer: feedSchema,
  },
];

function jsonSchemaOf(schema: z.core.$ZodType, io: "input" | "output") {
  const { $schema: _, ...plain } = z.toJSONSchema(schema, { io });
  return plain;
}

function content(schema: z.ZodType | string, io: "input" | "output") {
  return typeof schema === "string" ? { [schema]: {} } : { "application/json": { schema: jsonSchemaOf(schema, io) } };
}

function describe({ path, summary, query, body, answer, statuses = { 200: "OK" }, isPublic }: Described) {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const inQuery = Object.entries(query?.shape ?? {}).map(([name, schema]) => ({
    name,
    in: "query",
    schema: jsonSchemaOf(schema, "output"),
  }));
  const answers = Object.entries(statuses).map(([status, description]) => [
    status,
    { description, content: content(answer, "output") },
  ]);
  const error = { description: "An error.", content: content(z.object({ error: z.string() }), "output") };
  return {
    summary,
    parameters: [...inPath, ...inQuery],
    ...(body && { requestBody: { required: !body.safeParse({}).success, content: content(body, "input") } }),
    responses: { ...Object.fromEntries(answers), default: error },
    ...(isPublic && { security: [] }),
  };
}

export function openApiDocument(operations: Described[], root: string) {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const each of [...operations, ...FEEDS]) {
    const path = each.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [each.method]: describe(each) };
  }
  const received = { 200: { description: "Any 2xx confirms it. Otherwise it is sent again." } };
  return {
    openapi: "3.1.0",
    info: { title: "Vigie", version: "1" },
    servers: [{ url: root }],
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    paths,
    webhooks: { publish: { post: { requestBody: { content: content(feedSchema, "output") }, responses: received } } },
  };
}
