export * from "./run-queries/alerts.ts";
export * from "./run-queries/crawl-health.ts";
export * from "./run-queries/pages.ts";
export * from "./run-queries/runs.ts";
