export * from "./clock.ts";
export * from "./errors.ts";
export * from "./grouped.ts";
export * from "./logger.ts";
export * from "./persist.ts";
export * from "./running.ts";
export * from "./secrets.ts";
