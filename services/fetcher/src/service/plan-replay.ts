import type { ServiceDeps } from "@vigie/bus";
import {
  type Config,
  configSchema,
  type EventOf,
  isOutcomeEvent,
  type Outcome,
  type RunRequest,
  runSourcesSchema,
  type SourceConfig,
} from "@vigie/contracts";
import { getJsonContent, touchContents } from "@vigie/store";
import type { RunPlan } from "./plan-run.ts";

export interface ReplayPlan extends RunPlan {
  /** By source key. A source with none never reported, and so left nothing to read again. */
  candidates: Map<string, EventOf<"page.candidate">[]>;
}

async function recall({ bus }: ServiceDeps, runId: string) {
  let started: EventOf<"run.started"> | undefined;
  const candidates = new Map<string, EventOf<"page.candidate">>();
  const outcomes = new Map<string, string>();
  const reported = new Set<string>();
  for await (const event of bus.history({ runId })) {
    if (event.type === "run.started") started = event;
    if (event.type === "page.candidate") candidates.set(event.page.id, event);
    if (event.type === "source.fetched") reported.add(event.source);
    if (isOutcomeEvent(event)) outcomes.set(event.page.id, event.type.replace("page.", ""));
  }
  return { started, candidates, outcomes, reported };
}

/** Takes an earlier run's candidates from the stream, to be read under the current configuration. */
export async function planReplay(
  deps: ServiceDeps,
  { runId, only }: NonNullable<RunRequest["replay"]>,
  config: Config,
): Promise<ReplayPlan> {
  const past = await recall(deps, runId);
  const candidates: ReplayPlan["candidates"] = new Map();
  if (!past.started) {
    const problem = `The stream holds no run ${runId}: it keeps ${config.retention.days} days (retention.days).`;
    return { scope: "replay", config, sources: [], candidates, problem };
  }
  for (const candidate of past.candidates.values()) {
    if (only.length > 0 && !only.includes((past.outcomes.get(candidate.page.id) ?? "lost") as Outcome)) continue;
    const ofSource = candidates.get(candidate.page.source) ?? [];
    candidates.set(candidate.page.source, ofSource);
    ofSource.push(candidate);
  }
  // The new run's events refer to these snapshots, which must now last as long as they do.
  await touchContents(
    deps.db,
    [...candidates.values()].flat().map(({ snapshotHash }) => snapshotHash),
    deps.clock(),
  );
  if (only.includes("lost")) {
    for (const { key } of await getJsonContent(deps.db, past.started.sourcesHash, runSourcesSchema)) {
      if (!past.reported.has(key) && !candidates.has(key)) candidates.set(key, []);
    }
  }

  // A source that was given on the command line, or removed since, keeps the settings that it had.
  const then = await getJsonContent(deps.db, past.started.run.configHash, configSchema);
  const current = new Set(config.sources.map(({ key }) => key));
  const wanted = (source: SourceConfig) => candidates.has(source.key);
  const all = [...config.sources, ...then.sources.filter((source) => wanted(source) && !current.has(source.key))];
  const oldTasks = Object.entries(then.tasks).filter(([name]) => name !== "events");
  const tasks = { ...Object.fromEntries(oldTasks), ...config.tasks };
  return { scope: "replay", config: { ...config, sources: all, tasks }, sources: all.filter(wanted), candidates };
}
