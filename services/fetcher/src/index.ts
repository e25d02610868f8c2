export { checkSources } from "./html/selectors.ts";
export { pruneHttpCache } from "./http-cache.ts";
export type { PageResult } from "./read-page.ts";
export { createSourceReader } from "./read-source.ts";
export { startFetcher } from "./service/fetcher.ts";
/** A function, so that a run does not load the parsers of `vigie import`. */
export const loadEventFileReader = () => import("./files/import/read-event-file.ts");
export { createHttpCache } from "./http-cache.ts";
export type { JobWeb } from "./net/web.ts";
export { pageReader } from "./read-page.ts";
export { createRenderer } from "./render/renderer.ts";
