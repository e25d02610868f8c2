import { type Config, type EventOf, type SourceConfig, sha256 } from "@vigie/contracts";
import { type Task, taskOf } from "@vigie/records";
import { dayOf } from "@vigie/runtime";
import type { PinnedConfig } from "@vigie/store";
import { systemPrompt } from "./model/prompt.ts";

export type Candidate = EventOf<"page.candidate">;

/** A candidate, with all that its run's configuration says about it. */
export interface Job {
  candidate: Candidate;
  config: Config;
  source: SourceConfig;
  task: Task;
  timezone: string;
  today: string;
  /** Of the instructions, the schema and the gate. */
  promptHash: string;
  /** Of what shapes records without being given to a model. A change is applied with no call. */
  settingsHash: string;
  /** Of all that the model is given, except today's date. The snapshot's hash stands for its text and images. */
  fingerprint: string;
}

const taskHashes = new WeakMap<Task, string>();

function hashOf(task: Task): string {
  const hash = taskHashes.get(task) ?? sha256(JSON.stringify([systemPrompt(task), task.recordSchema]));
  taskHashes.set(task, hash);
  return hash;
}

export function jobOf(candidate: Candidate, { config, sources }: PinnedConfig, now: Date): Job {
  const { page, snapshotHash } = candidate;
  const source = sources.get(page.source);
  if (!source) throw new Error(`the run's configuration has no source "${page.source}"`);
  const task = taskOf(config, source.task);
  const timezone = source.timezone ?? config.timezone;
  const promptHash = sha256(JSON.stringify([hashOf(task), source.gate]));
  const { limits, batchApi, ...taskSettings } = task.config;
  return {
    candidate,
    config,
    source,
    task,
    timezone,
    today: dayOf(now, timezone),
    promptHash,
    settingsHash: sha256(JSON.stringify([task.name, taskSettings, timezone, source.defaults, source.autoPublish])),
    fingerprint: sha256(JSON.stringify([page.source, page.url, snapshotHash, promptHash])),
  };
}
