import {
  type Config,
  estimateTokens,
  type ParsedEvent,
  type SnapshotImage,
  type SourceConfig,
  sum,
} from "@vigie/contracts";
import { buildPrompt } from "@vigie/extractor";
import type { PageResult } from "@vigie/fetcher";
import { type CostEstimate, estimateCost, estimateImageTokens } from "@vigie/llm";
import { taskOf } from "@vigie/records";
import { dayOf } from "@vigie/runtime";
import { stringify } from "yaml";
import type { Setup } from "../setup/setup.ts";

export interface ProbedPage {
  url: string;
  /** Why the page is unreachable, if it is. */
  reason?: string;
  format?: string;
  text: string;
  images: SnapshotImage[];
  /** Present when a parser reads the page, with no model. */
  events?: ParsedEvent[];
  tokens: { text: number; images: number; input: number; output: number };
  markup: { kinds: string[]; events: number };
  feeds: string[];
  notes: string[];
}

export interface ProbeReport {
  pages: ProbedPage[];
  tokens: { input: number; output: number };
  /** Of one whole reading by the first provider; absent when there is none. */
  price?: CostEstimate;
  /** YAML, to paste into the configuration. */
  entry: string;
}

export function probedPage({ item, leads }: PageResult, source: SourceConfig, { config, clock }: Setup): ProbedPage {
  const found = { format: leads?.format, markup: leads?.markup ?? { kinds: [], events: 0 }, feeds: leads?.feeds ?? [] };
  const page = { url: item.url, ...found, notes: item.notes, tokens: { text: 0, images: 0, input: 0, output: 0 } };
  if (item.kind === "unreachable") return { ...page, reason: item.reason, text: "", images: [] };
  const { text, images, events } = item.snapshot;
  if (events) return { ...page, text, images, events };
  const timezone = source.timezone ?? config.timezone;
  const context = { task: taskOf(config, source.task), gate: source.gate, today: dayOf(clock(), timezone), timezone };
  const pictured = images.map((image) => ({ ...image, bytes: new Uint8Array() }));
  const prompt = buildPrompt(context, [{ text, images: pictured, url: item.url }]);
  const imageTokens = sum(images.map(({ width, height }) => estimateImageTokens(width, height)));
  const input = estimateTokens(prompt.system + prompt.text + JSON.stringify(prompt.schema)) + imageTokens;
  const tokens = { text: estimateTokens(text), images: imageTokens, input, output: prompt.expectedOutputTokens };
  return { ...page, text, images, tokens };
}

/** The source as a person would write it, without the defaults that parsing filled in. */
function entryOf(source: SourceConfig, config: Config): string {
  const { key, task, defaults, autoPublish, ...rest } = source;
  const isListed = config.sources.some((listed) => listed.key === key);
  const host = new URL(source.url ?? "file:").hostname.replace(/^www\./, "");
  const entry = {
    key: isListed || config.sources.some((listed) => listed.key === host) ? key : host,
    ...rest,
    ...(task !== "events" && { task }),
    ...(Object.keys(defaults).length > 0 && { defaults }),
    ...(autoPublish && { autoPublish }),
  };
  return stringify({ sources: [entry] }, { lineWidth: 0 }).trimEnd();
}

export function probeReport(pages: ProbedPage[], source: SourceConfig, { config, env }: Setup): ProbeReport {
  const [input, output] = [sum(pages.map(({ tokens }) => tokens.input)), sum(pages.map(({ tokens }) => tokens.output))];
  const price = estimateCost(config, env, { inputTokens: input, outputTokens: output });
  return { pages, tokens: { input, output }, price, entry: entryOf(source, config) };
}
