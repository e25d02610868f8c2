import { counted } from "@vigie/contracts";
import type { ProviderTrouble } from "../judge/finding.ts";
import type { AlertWording } from "./wording.ts";

function check({ provider, result }: ProviderTrouble): string[] {
  if (result === "auth") return [`Check the API key of ${provider}: it was refused.`];
  if (result === "misconfigured") return [`Check the model name and the address of ${provider}.`];
  if (result === "passed_over") return [`Add a provider that can do this work: ${provider} was passed over.`];
  if (result === "transient") return [`Check that ${provider} is up, and that this machine can reach it.`];
  return [];
}

const checks = (troubles: ProviderTrouble[]) => troubles.flatMap(check);
const DOCTOR = "Run `vigie doctor`, which has each provider read a small page.";

function providerSteps([main, ...fallbacks]: string[]): string[] {
  if (main === undefined) return ["Check `providers` in the configuration, and the API key of each."];
  return [
    `First check the credit and the spend limit of the main provider, ${main}.`,
    fallbacks.length > 0
      ? `Then check the quotas of the fallbacks: ${fallbacks.join(", ")}.`
      : "No fallback was there to take over. Add one under `providers`, with a quota of its own.",
  ];
}

export const englishAlerts: AlertWording = {
  model_unavailable: ({ runId, read, sent, byBudget, providers, troubles }) => ({
    title: `Model unavailable: ${read} of ${counted(sent, "page")} read`,
    text:
      `A model read ${read} of ${counted(sent, "page")} sent. ` +
      `${byBudget ? "The month's budget forbade asking about" : "No provider answered for"} the unread ones, ` +
      "so anything new on them is missing. Existing records are untouched.",
    steps: [
      ...(byBudget
        ? ["First check the budget: raise `budget.monthlyUsd`, or wait for next month."]
        : providerSteps(providers)),
      ...checks(troubles),
      `Finish this run with \`vigie replay ${runId} --only unread\`. The next run also reads what was missed.`,
    ],
  }),
  answers_unusable: ({ runId, failed, sent }) => ({
    title: `Answers unusable: ${failed} of ${sent} pages failed`,
    text: `Of ${sent} pages sent to a model, ${failed} were rejected or gave an answer that could not be used or saved.`,
    steps: [
      "Check what changed lately: the model, the task's instructions or its schema.",
      DOCTOR,
      `Finish this run with \`vigie replay ${runId} --only failed\`.`,
    ],
  }),
  fetch_failing: ({ pages, totalPages, sources, totalSources }) => ({
    title: `Fetching fails: ${pages} of ${counted(totalPages, "page")} unreachable`,
    text:
      `${counted(pages, "page")} could not be fetched, and ${sources} of ${counted(totalSources, "source")} gave no ` +
      "page at all. Their records are kept as they were.",
    steps: [
      "When many sites fail at once, check this machine first: its network, its DNS, and whether its address is blocked.",
      "Run `vigie probe URL` on one of them to see what the fetcher gets.",
    ],
  }),
  run_incomplete: ({ runId, lost, total, started, replayable }) =>
    started
      ? {
          title: `Run incomplete: ${lost} of ${counted(total, "page")} lost`,
          text: `The run went silent with no outcome for ${counted(lost, "page")}. A process stopped, or cannot reach the bus.`,
          steps: [
            "Check that the fetcher and the extractor are running, and read the end of their logs.",
            replayable
              ? `Finish this run with \`vigie replay ${runId} --only lost\`.`
              : "Start a new run with `vigie run`. Pages that were read are not paid for again.",
          ],
        }
      : {
          title: "Run incomplete: the fetcher never answered",
          text: "A run was requested, but the fetcher never answered. No page was fetched.",
          steps: ["Check that the fetcher is running and uses the same `NATS_URL`, and read the end of its log."],
        },
  nothing_read: ({ total, planned }) => ({
    title: planned ? `Nothing was read: 0 of ${counted(total, "page")}` : "Nothing was read: the run could not start",
    text: total > 0 ? "No page of this run was read, or skipped as unchanged." : "This run had no page to read.",
    steps: [
      total > 0 || !planned ? "Fix the cause given above." : "Check that `sources` lists pages that have content.",
      "Start a new run with `vigie run`.",
    ],
  }),
  run_missing: ({ dueAt, lastRunAt }, { time }) => ({
    title: "Run missing: no run started when one was due",
    text:
      `A full run was due on ${time(dueAt)}, and none has started. ` +
      (lastRunAt ? `The last one was on ${time(lastRunAt)}.` : "There has never been one."),
    steps: [
      "Check that the fetcher is running or, if runs are started from outside, the cron job and its log.",
      "Start one now with `vigie run`.",
    ],
  }),
  provider_down: ({ providers, troubles }) => ({
    title: `Provider down: ${providers.join(", ")}`,
    text: "A fallback carried the run. If it fails too, nothing will be read.",
    steps: [`Check the credit and the quota of ${providers.join(", ")}.`, ...checks(troubles), DOCTOR],
  }),
  source_stuck: ({ pages, runs, since }, { time }) => ({
    title: `Source stuck: ${counted(pages, "page")} not read for ${pages > 1 ? "up to " : ""}${runs} runs`,
    text: `The first of these failures was on ${time(since)}. Records found before then are kept, and may be out of date.`,
    steps: [
      "Run `vigie probe URL` to see what the fetcher gets.",
      "If the page has moved or closed, change or remove its entry under `sources`.",
    ],
  }),
  nothing_found: ({ sources, barrenDays }) => ({
    title: barrenDays ? `Nothing found for ${barrenDays} days` : `Nothing found in ${sources} sources`,
    text: barrenDays
      ? `Pages have been changing for ${barrenDays} days, and no record was created or revised.`
      : `${sources} sources were read, and not one has a current record.`,
    steps: [
      "Open a source that should have something, and compare it with `vigie run --dry-run --force --source KEY`.",
      "If records are missed, look for a `gate`, a `select` or instructions that are too narrow.",
      DOCTOR,
    ],
  }),
  budget: ({ spentUsd, monthlyUsd, stoppedPages }, { usd }) => ({
    title: `Budget: ${usd(spentUsd)} of ${usd(monthlyUsd)} spent this month`,
    text:
      stoppedPages > 0
        ? `What is left was not enough for ${counted(stoppedPages, "page")}.`
        : `That is ${Math.floor((100 * spentUsd) / monthlyUsd)}%. Once the budget is spent, pages stay unread until next month.`,
    steps: ["Run `vigie costs` to see where the money goes.", "Raise `budget.monthlyUsd` if the spending is right."],
  }),
  config_invalid: () => ({
    title: "The configuration has a mistake",
    text: "The last edit was not applied. Vigie goes on with the last good configuration, but would not start again.",
    steps: ["Fix the file. It is picked up with no restart."],
  }),
  infrastructure_down: ({ parts, since }, { time }) => ({
    title: parts.length > 1 ? "The bus and the database are down" : `The ${parts[0]} is down`,
    text: `The monitor has had no answer since ${time(since)}. No page can be read until it does.`,
    steps: [
      `Check ${parts.map((part) => (part === "bus" ? "NATS" : "the database")).join(" and ")}: the process, its log and the free disk space.`,
      "The services reconnect by themselves and go on where they stopped.",
    ],
  }),
};
