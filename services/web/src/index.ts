export type { WebDeps } from "./context.ts";
export { type PushDeps, pushChanges } from "./push/push-changes.ts";
export { startWeb, type Web } from "./start.ts";
