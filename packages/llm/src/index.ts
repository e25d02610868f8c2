export * from "./llm.ts";
export * from "./providers/schema-problems.ts";
export * from "./providers/states.ts";
export { type CostEstimate, estimateCost, estimateImageTokens } from "./spend/prices.ts";
export { monthSpend, type Spend, spendBy } from "./spend/reports.ts";
export type * from "./types.ts";
