import { counted, UsageError } from "@vigie/contracts";
import type { Spend } from "@vigie/llm";
import type { Action } from "../program/action.ts";
import { loadSetup } from "../setup/setup.ts";
import { plain, print, printJson, styled, table } from "../terminal/output.ts";
import { dollars } from "../terminal/run-report.ts";
import { withStore } from "../wiring/store.ts";
import { type Advice, adviseOnCosts, percent } from "./costs-advice.ts";
import { type CostReport, gatherCosts } from "./costs-report.ts";

const SOURCES_SHOWN = 15;

const count = (value: number) => value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });

/** The stand-in for an unknown price is never shown as if it were the bill. */
function cost(costUsd: number, unpricedUsd: number): string {
  if (unpricedUsd === 0) return dollars(costUsd);
  return costUsd - unpricedUsd < 1e-9 ? "unknown" : `${dollars(costUsd - unpricedUsd)} + unknown`;
}

const FIGURES = ["Cost", "Calls", "Failed", "Tokens in", "Cached", "Tokens out"];

function figures(spend: Spend): string[] {
  const { costUsd, unpricedUsd, calls, failures, inputTokens, cacheReadTokens, outputTokens } = spend;
  const cached = inputTokens > 0 ? percent(cacheReadTokens, inputTokens) : "";
  return [cost(costUsd, unpricedUsd), count(calls), count(failures), count(inputTokens), cached, count(outputTokens)];
}

function summary({ month, spentUsd, estimatedUsd, unpricedUsd, budgetUsd, projection, skipped }: CostReport) {
  const atStandIn = unpricedUsd > 0 ? ", with unknown prices at their stand-in" : "";
  return [
    styled("bold", `Spent in ${month}: ${cost(spentUsd, unpricedUsd)}`),
    estimatedUsd > 0 && `${dollars(estimatedUsd)} of it is an estimate, for calls whose tokens were never reported.`,
    budgetUsd !== null &&
      `Budget: ${dollars(spentUsd)} of ${dollars(budgetUsd)}${budgetUsd > 0 ? ` (${percent(spentUsd, budgetUsd)})` : ""}${atStandIn}.`,
    projection &&
      `Projection: ${dollars(projection.usd)} for the month, at ${dollars(projection.usdPerDay)} a day ` +
        `(the mean over ${counted(projection.overDays, "day")})${atStandIn}.`,
    `Skipping saved ${dollars(skipped.savedUsd)} on ${counted(skipped.pages, "page")}${atStandIn}.`,
  ].filter((line) => typeof line === "string");
}

function describeCosts(report: CostReport, advice: Advice[]): string {
  const { byDay, bySource, byModel } = report;
  const days = byDay.map((spend) => [spend.key, ...figures(spend)]);
  const sources = bySource.slice(0, SOURCES_SHOWN).map((spend) => [spend.key, ...figures(spend)]);
  const models = byModel.map((spend) => {
    const latency = `${(spend.latencyMs / spend.calls / 1000).toFixed(1)} s`;
    return [spend.provider ?? "", spend.key, ...figures(spend), count(spend.retries), latency];
  });
  const more = bySource.length - sources.length;
  const tables = [
    table(["Day", ...FIGURES], days),
    table(["Source", ...FIGURES], sources) + (more > 0 ? `\n… and ${more} more; --json lists them all.` : ""),
    table(["Provider", "Model", ...FIGURES, "Retries", "Mean time"], models),
  ];
  return [
    summary(report).join("\n"),
    ...(byDay.length > 0 ? tables : ["No model was called in this month."]),
    ...(advice.length > 0
      ? [[styled("bold", "Advice"), ...advice.map(({ message }) => `- ${plain(message)}`)].join("\n")]
      : []),
  ].join("\n\n");
}

export const costs: Action<{ json?: boolean; month?: string }> = async (_, options) => {
  if (options.month !== undefined && !/^2\d{3}-(0[1-9]|1[0-2])$/.test(options.month)) {
    throw new UsageError(`--month takes a year and a month, such as 2027-03, not "${options.month}".`);
  }
  const setup = await loadSetup(options);
  const { report, recent } = await withStore(setup, (db) =>
    gatherCosts(db, setup.config, setup.clock(), options.month),
  );
  const advice = adviseOnCosts(report, recent);
  if (options.json) printJson({ ...report, advice });
  else print(describeCosts(report, advice));
  return 0;
};
