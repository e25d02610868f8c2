export type * from "./bus.ts";
export * from "./in-process.ts";
export * from "./open.ts";
export { dropProblemMessages, setAsideMessages } from "./problem-messages.ts";
export type * from "./service-deps.ts";
