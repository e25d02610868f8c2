export type { WebDeps } from "./context.ts";
export { startWeb, type Web } from "./start.ts";
