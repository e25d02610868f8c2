import type { ServiceDeps } from "@vigie/bus";
import { clip, createEvent, type EventOf, pageRef } from "@vigie/contracts";
import { type Running, redactor, together } from "@vigie/runtime";
import { pinnedConfigs, snapshotContent } from "@vigie/store";
import { htmlThreads } from "../html/html-threads.ts";
import { createSourceReader } from "../read-source.ts";
import type { SourceItem } from "../source-reader.ts";
import { type Found, sourceReporter, unreachable } from "./report-source.ts";
import { followSchedule } from "./schedule.ts";
import { sourcesOfRun, startRun } from "./start-run.ts";

export interface FetcherDeps extends ServiceDeps {
  baseDir: string;
  /** False in a one-off command, which must not start a scheduled run. */
  resident: boolean;
}

const SOURCES_AT_ONCE = 32;
/** A source that waits for its host's turn takes little room, so that one slow host does not hold up the others. */
const QUEUED_SLOT = 1 / 32;
/** One that is read only waits for the store, which serves many at once for little more than one. */
const REPORTING_SLOT = 1 / 4;
const MAX_NOTES = 20;

export async function startFetcher(deps: FetcherDeps): Promise<Running> {
  const { db, bus, clock } = deps;
  const threads = htmlThreads();
  const reader = createSourceReader({ ...deps, threads });
  const configOf = pinnedConfigs(db);
  const reportSource = sourceReporter(deps);
  const redact = redactor(deps.env);

  function foundOf({ runId, run, source }: EventOf<"source.due">, item: SourceItem): Found {
    const notes = item.notes.slice(0, MAX_NOTES).map((note) => clip(redact(note), 500));
    if (item.notes.length > MAX_NOTES) notes.push(`and ${item.notes.length - MAX_NOTES} more notes`);
    const time = clock();
    if (item.kind === "unreachable")
      return unreachable({ runId, time, source }, { url: item.url, reason: redact(item.reason), notes });
    const page = pageRef(source, item.url);
    const candidate = (snapshotHash: string) => {
      const body = { run, page, snapshotHash, fetchedAt: item.fetchedAt.toISOString(), notes };
      return createEvent("page.candidate", { runId, time, subject: page.id }, body);
    };
    if (item.storedAs) return { event: candidate(item.storedAs), contents: [] };
    const snapshot = snapshotContent(item.snapshot);
    return { event: candidate(snapshot.hash), contents: [snapshot, ...item.images] };
  }

  const sources = await bus.consume({
    name: "fetcher",
    type: "source.due",
    slots: () => SOURCES_AT_ONCE,
    handle: (due, { redelivered, occupy, stopping }) =>
      reportSource({ ...due, redelivered }, async function* () {
        const { config, sources } = await configOf(due.run.configHash);
        const source = sources.get(due.source);
        if (!source) throw new Error(`the run's configuration has no source "${due.source}"`);
        const onQueued = (queued: boolean) => occupy(queued ? QUEUED_SLOT : 1);
        const job = { runId: due.runId, source, config, dryRun: due.run.dryRun, signal: stopping, onQueued };
        for await (const item of reader.read(job)) yield foundOf(due, item);
        occupy(REPORTING_SLOT);
      }),
    async abandon({ runId, source, reason }) {
      const url = (await sourcesOfRun(deps, runId)).find(({ key }) => key === source)?.url;
      if (source === undefined || url === undefined) return;
      // Under an address of its own, since the source's first page may well have been stored.
      const page = { url: `${url}#set-aside`, reason: `Set aside: ${redact(reason)}`, notes: [] };
      await reportSource({ runId, source, redelivered: true }, () => [
        unreachable({ runId, time: clock(), source }, page),
      ]);
    },
  });
  const runs = await bus.consume({
    name: "starter",
    type: "run.requested",
    slots: () => 4,
    handle: (requested, { redelivered }) => startRun(deps, reportSource, requested, redelivered),
  });

  // Sources stop before runs: the start of a large run waits on their queue, and would have them fetched to its end.
  const running = together(...(deps.resident ? [followSchedule(deps)] : []), sources, runs);
  return {
    done: running.done,
    stop: () => running.stop().then(async () => void (await Promise.all([reader.close(), threads.close()]))),
  };
}
