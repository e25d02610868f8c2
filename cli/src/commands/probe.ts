import { type Config, counted, runIdAt, type SourceConfig, sourceSchema, UsageError } from "@vigie/contracts";
import { checkSources, createSourceReader } from "@vigie/fetcher";
import type { Action } from "../program/action.ts";
import { loadSetup } from "../setup/setup.ts";
import { plain, print, printJson, styled } from "../terminal/output.ts";
import { dollars } from "../terminal/run-report.ts";
import { type ProbedPage, type ProbeReport, probedPage, probeReport } from "./probe-report.ts";

interface Options {
  select?: string[];
  ignore?: string[];
  follow?: string[];
  render?: boolean;
  markup?: string;
  json?: boolean;
}

const SHOWN_EVENTS = 20;

/** A configured source is probed with its own settings, and the options go on top. */
async function sourceToProbe(
  target: string,
  { select, ignore, follow, render, markup }: Options,
  config: Config,
): Promise<SourceConfig> {
  const listed = config.sources.find(({ key, url }) => url === target || key === target);
  if (listed?.file) throw new UsageError(`${target} is a file; vigie run --dry-run --source ${target} reads it.`);
  const given = Object.entries({ select, ignore, follow, render, markup }).filter(([, value]) => value !== undefined);
  const parsed = sourceSchema.safeParse({ ...(listed ?? { url: target }), ...Object.fromEntries(given) });
  if (!parsed.success) {
    throw new UsageError(parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join("\n"));
  }
  const [mistake] = await checkSources({ ...config, sources: [parsed.data] });
  if (mistake) throw new UsageError(mistake.message);
  return parsed.data;
}

const fact = (name: string, value: string) => `${name.padEnd(8)} ${plain(value)}`;

function describePage({
  url,
  reason,
  format,
  text,
  images,
  events,
  tokens,
  markup,
  feeds,
  notes,
}: ProbedPage): string[] {
  const listed = events
    ?.slice(0, SHOWN_EVENTS)
    .map(({ start, title, recurrence }) => `${start}  ${title}${recurrence ? " (repeats)" : ""}`);
  const content = (listed ?? text.split("\n")).map(plain);
  const sizes = images.map(({ width, height }) => `${width}×${height}`).join(", ");
  const facts = reason
    ? [fact("Result", `unreachable: ${reason}`)]
    : [
        events
          ? fact(
              "Events",
              `${events.length}, read from the ${format === "calendar" ? "calendar" : "markup"} with no model`,
            )
          : fact("Text", `about ${counted(tokens.text, "token")} (${format})`),
        !events && fact("Images", images.length > 0 ? `${sizes}; about ${tokens.images} tokens` : "none"),
        markup.events > 0 &&
          !events &&
          fact(
            "Markup",
            `${counted(markup.events, "event")} in ${markup.kinds.join(", ")}; markup: only would read them with no model`,
          ),
        ...feeds.map((feed) => fact("Feed", feed)),
      ];
  const lines = [...facts.filter((line) => line !== false), ...notes.map((note) => fact("Note", note))];
  return [styled("bold", plain(url)), ...(reason ? [] : ["", ...content, ""]), ...lines, ""];
}

function describePrice({ tokens, price }: ProbeReport): string {
  if (tokens.input === 0) return "nothing is sent to a model for extraction";
  const amount = `about ${tokens.input} tokens in, instructions included, and up to ${tokens.output} out`;
  if (!price) return `${amount}; set a provider or an API key to see the price`;
  if (price.usd === undefined) return `${amount}; set price on the provider ${price.provider} to see the cost`;
  return `${amount}: up to ${dollars(price.usd)} a whole reading with ${price.model}`;
}

export const probe: Action<Options> = async ([target = ""], options) => {
  const setup = await loadSetup(options);
  const { config, clock, log, env, baseDir } = setup;
  const source = await sourceToProbe(target, options, config);
  const reader = createSourceReader({ clock, log, env, baseDir });
  const pages: ProbedPage[] = [];
  try {
    for await (const result of reader.inspect({ runId: runIdAt(clock(), "probe"), source, config, dryRun: true })) {
      pages.push(probedPage(result, source, setup));
    }
  } finally {
    await reader.close();
  }
  // The source's own page is the last to be finished.
  const report = probeReport([...pages.slice(-1), ...pages.slice(0, -1)], source, setup);
  const isReadable = pages.some(({ reason }) => reason === undefined);
  if (options.json) printJson(report);
  else {
    for (const page of report.pages) print(describePage(page).join("\n"));
    if (isReadable)
      print(fact("Price", describePrice(report)), "", "For vigie.yaml:", "", ...report.entry.split("\n").map(plain));
  }
  return isReadable ? 0 : 1;
};
