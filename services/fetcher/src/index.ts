export { checkSources } from "./html/selectors.ts";
export { createSourceReader } from "./read-source.ts";
export { startFetcher } from "./service/fetcher.ts";
export { planRun } from "./service/plan-run.ts";
