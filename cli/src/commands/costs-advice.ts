import { clip, type ReadCause } from "@vigie/contracts";
import { UNKNOWN_PRICE } from "@vigie/llm";
import { dollars } from "../terminal/run-report.ts";
import { type CostReport, RECENT_DAYS, type Recent, sumOf } from "./costs-report.ts";

export interface Advice {
  kind: "over_budget" | "unknown_price" | "restless_page" | "retries" | "failures" | "rereads" | "costly_source";
  message: string;
}

export const percent = (part: number, whole: number) => `${Math.round((100 * part) / whole)}%`;

/** Below this many calls or pages, a proportion says nothing. */
const ENOUGH = 20;

function aboutBudget({ budgetUsd, projection }: CostReport): Advice[] {
  if (budgetUsd === null || !projection || projection.usd <= budgetUsd) return [];
  const outlook = `At this pace the month would cost ${dollars(projection.usd)}, and calls stop at ${dollars(budgetUsd)}`;
  return [{ kind: "over_budget", message: `${outlook}: raise budget.monthlyUsd, or use a cheaper model.` }];
}

function aboutProviders({ byModel }: Recent): Advice[] {
  return byModel.flatMap(({ key, provider, calls, retries, failures, unpricedUsd }) => {
    const advice: Advice[] = [];
    if (unpricedUsd > 0) {
      const standIn = `$${UNKNOWN_PRICE.input} in and $${UNKNOWN_PRICE.output} out a million tokens`;
      const message = `The price of ${key} was unknown, so its calls count as ${standIn}: give ${provider} a price.`;
      advice.push({ kind: "unknown_price", message });
    }
    if (calls < ENOUGH) return advice;
    if (retries > 0.15 * calls) {
      const fix =
        "if they follow rate limits, set requestsPerMinute; if timeouts, which may be charged, raise timeoutSeconds";
      advice.push({
        kind: "retries",
        message: `${percent(retries, calls)} of the calls to ${provider} are retries: ${fix}.`,
      });
    } else if (failures > 0.25 * calls) {
      const message = `${percent(failures, calls)} of the calls to ${provider} fail: \`vigie doctor\` shows its last error.`;
      advice.push({ kind: "failures", message });
    }
    return advice;
  });
}

function aboutPages({ restless }: Recent): Advice[] {
  return restless
    .filter(({ reads, runs, fruitful }) => reads >= 0.7 * runs && fruitful <= reads / 3)
    .slice(0, 5)
    .map(({ source, url, reads, runs, fruitful, costUsd, example }) => ({
      kind: "restless_page",
      message:
        `${url} changed and was read again in ${reads} of its ${runs} runs, for ${dollars(costUsd)}, and ` +
        `${fruitful} of those readings brought a new or revised record. Leave out the part that keeps changing` +
        `${example ? ` (lately "${clip(example, 80)}")` : ""} with ignore or select on the source ${source}.`,
    }));
}

const CAUSES: Partial<Record<ReadCause, string>> = {
  instructions:
    "reading pages again after a change of instructions, gate or schema; try changes on one source with --dry-run",
  forced: "runs with --force; narrow them with --source",
  expired: "reading unchanged pages again as they aged; raise reread.afterDays if few pages list dates without a year",
};

function aboutCauses({ byCause }: Recent): Advice[] {
  const totalUsd = sumOf(byCause, "costUsd");
  return byCause.flatMap(({ cause, pages, costUsd }): Advice[] => {
    if (!CAUSES[cause] || pages < ENOUGH || costUsd <= 0.4 * totalUsd) return [];
    const share = `${percent(costUsd, totalUsd)} of the cost of the last ${RECENT_DAYS} days`;
    return [{ kind: "rereads", message: `${share} went to ${CAUSES[cause]}.` }];
  });
}

function aboutSources({ bySource }: Recent): Advice[] {
  const [dearest] = bySource;
  const totalUsd = sumOf(bySource, "costUsd");
  if (!dearest || bySource.length < 5 || dearest.costUsd <= 0.5 * totalUsd) return [];
  const share = `${dearest.key} alone makes ${percent(dearest.costUsd, totalUsd)} of the cost`;
  return [{ kind: "costly_source", message: `${share}: \`vigie probe\` shows what is sent, and select narrows it.` }];
}

export function adviseOnCosts(report: CostReport, recent: Recent): Advice[] {
  return [
    aboutBudget(report),
    aboutProviders(recent),
    aboutPages(recent),
    aboutCauses(recent),
    aboutSources(recent),
  ].flat();
}
