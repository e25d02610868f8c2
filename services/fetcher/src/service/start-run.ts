import type { ServiceDeps } from "@vigie/bus";
import { createEvent, type EventOf, runSourcesSchema, sourceUrl } from "@vigie/contracts";
import { getJsonContent, jsonContent, pinConfig, putContents, storedEvents, storeOnce } from "@vigie/store";
import pLimit from "p-limit";
import { planReplay, type ReplayPlan } from "./plan-replay.ts";
import { planRun, type RunPlan } from "./plan-run.ts";
import { type Found, type ReportSource, unreachable } from "./report-source.ts";

type Started = EventOf<"run.started">;

const startKey = (runId: string) => `${runId}:started`;

/** Pins the plan. If the run was started before, by this fetcher or another, that start stands. */
async function storeStart({ db, clock }: ServiceDeps, { runId, request }: EventOf<"run.requested">, plan: RunPlan) {
  const config = pinConfig(plan.config);
  const sources = jsonContent(plan.sources.map((source) => ({ key: source.key, url: sourceUrl(source) })));
  await putContents(db, [config, sources], clock());
  const event = createEvent(
    "run.started",
    { runId, time: clock() },
    {
      run: { configHash: config.hash, force: request.force, dryRun: request.dryRun },
      scope: plan.scope,
      trigger: request.trigger,
      replayOf: request.replay?.runId,
      sourcesHash: sources.hash,
      sourceCount: plan.sources.length,
      idleSeconds: plan.config.run.idleSeconds,
      problem: plan.problem,
    },
  );
  return (await storeOnce(db, [{ key: startKey(runId), event }], clock()))[0] as Started;
}

/** The sources of a run that has started. */
export async function sourcesOfRun({ db }: ServiceDeps, runId: string) {
  const started = (await storedEvents(db, [startKey(runId)])).get(startKey(runId)) as Started | undefined;
  return started ? getJsonContent(db, started.sourcesHash, runSourcesSchema) : [];
}

function* replayed(
  plan: ReplayPlan,
  { runId, run }: Started,
  source: { key: string; url: string },
  time: Date,
): Generator<Found> {
  const candidates = plan.candidates.get(source.key) ?? [];
  for (const { page, snapshotHash, fetchedAt, notes } of candidates) {
    const body = { run, page, snapshotHash, fetchedAt, notes };
    yield { event: createEvent("page.candidate", { runId, time, subject: page.id }, body), contents: [] };
  }
  if (candidates.length > 0) return;
  const reason = `That run never fetched it, and a replay fetches nothing. Use: vigie run --source ${source.key}`;
  yield unreachable({ runId, time, source: source.key }, { url: source.url, reason, notes: [] });
}

export async function startRun(
  deps: ServiceDeps,
  reportSource: ReportSource,
  requested: EventOf<"run.requested">,
  redelivered: boolean,
): Promise<void> {
  const { bus, clock, log } = deps;
  const { runId, request } = requested;
  const { config } = await deps.config();
  const replay = request.replay && (await planReplay(deps, request.replay, config));
  const started = await storeStart(deps, requested, replay ?? planRun(request, config));
  await bus.publish(started);
  log.info({ runId, scope: started.scope, sources: started.sourceCount, problem: started.problem }, "run started");

  await pLimit(200).map(await sourcesOfRun(deps, runId), (source) => {
    if (replay)
      return reportSource({ runId, source: source.key, redelivered }, () => replayed(replay, started, source, clock()));
    const at = { runId, time: clock(), subject: source.key };
    return bus.publish(createEvent("source.due", at, { run: started.run, source: source.key }));
  });
}
