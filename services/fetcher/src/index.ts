export { checkSources } from "./html/selectors.ts";
export { createSourceReader } from "./read-source.ts";
export { startFetcher } from "./service/fetcher.ts";
export { planRun } from "./service/plan-run.ts";
export type { PageResult } from "./read-page.ts";
