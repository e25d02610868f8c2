export { startExtractor } from "./extractor.ts";
export { answerSchema, buildPrompt } from "./model/prompt.ts";
export { clearLeases } from "./state/leases.ts";
export { forgetSource, pruneReadings, readSnapshots } from "./state/pages.ts";
