export * from "./llm.ts";
export { NO_PROVIDER, providersOf } from "./providers/provider.ts";
export * from "./providers/schema-problems.ts";
export * from "./providers/states.ts";
export { monthAround, startOfDay } from "./spend/calendar.ts";
export { settleAbandoned } from "./spend/ledger.ts";
export { type CostEstimate, estimateCost, estimateImageTokens, UNKNOWN_PRICE } from "./spend/prices.ts";
export { monthSpend, type Spend, spendBy } from "./spend/reports.ts";
export type * from "./types.ts";
