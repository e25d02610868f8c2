import type { ServiceDeps } from "@vigie/bus";
import { clip, createEvent, type EventOf, pageRef, type VigieEvent } from "@vigie/contracts";
import { grouped } from "@vigie/runtime";
import {
  type Content,
  type KeyedEvent,
  putContents,
  storedEvents,
  storedEventsOfSource,
  storeOnce,
  throughOutage,
} from "@vigie/store";

/** One page's fetch result, with the contents that it refers to. */
export interface Found {
  event: EventOf<"page.candidate" | "page.unreachable">;
  contents: Content[];
}

export type ReportSource = (
  job: { runId: string; source: string; redelivered: boolean },
  find: () => AsyncIterable<Found> | Iterable<Found>,
) => Promise<void>;

export function unreachable(
  { runId, time, source }: { runId: string; time: Date; source: string },
  { url, reason, notes }: { url: string; reason: string; notes: string[] },
): Found {
  const page = pageRef(source, url);
  const body = { page, reason: clip(reason, 2000), notes };
  return { event: createEvent("page.unreachable", { runId, time, subject: page.id }, body), contents: [] };
}

/** Pages of one source that are being stored at once; enough to fill a group. */
const WINDOW = 200;

/**
 * Stores each page's result once for the run, publishes what was stored, and then how many pages there are. So a
 * redelivery, even one that finds the site changed, republishes the same results and the same count.
 */
export function sourceReporter({ db, bus, clock, log }: ServiceDeps): ReportSource {
  const lookUp = grouped(async (keys: readonly string[]) => {
    const stored = await storedEvents(db, keys);
    return keys.map((key) => stored.get(key));
  });
  const store = grouped((entries: readonly (KeyedEvent & { contents: Content[] })[]) =>
    throughOutage(async () => {
      await putContents(
        db,
        entries.flatMap(({ contents }) => contents),
        clock(),
      );
      return storeOnce(db, entries, clock(), { unsynced: true });
    }, log),
  );

  return async ({ runId, source, redelivered }, find) => {
    const key = `${runId}:fetched:${source}`;
    const pages = new Set<string>();
    const publish = (event: VigieEvent) => {
      if ("page" in event) pages.add(event.page.id);
      if (event.type === "page.unreachable")
        log.info({ runId, pageId: event.page.id, source, reason: event.reason }, "page unreachable");
      return bus.publish(event);
    };

    const finished = await lookUp(key);
    if (finished || redelivered) {
      for await (const events of storedEventsOfSource(db, runId, source)) await Promise.all(events.map(publish));
    }
    if (finished) return bus.publish(finished);

    let saving: Promise<PromiseSettledResult<void>[]>[] = [];
    const settle = async () => {
      const results = (await Promise.all(saving)).flat();
      saving = [];
      for (const result of results) if (result.status === "rejected") throw result.reason;
    };
    for await (const { event, contents } of find()) {
      if (pages.has(event.page.id)) continue;
      // Each page goes on its way at once, without waiting for the source's slower ones.
      const saved = store({ key: `${runId}:page:${event.page.id}`, source, event, contents }).then(publish);
      if (saving.push(Promise.allSettled([saved])) >= WINDOW) await settle();
    }
    await settle();
    const event = createEvent(
      "source.fetched",
      { runId, time: clock(), subject: source },
      { source, pages: pages.size, notes: [] },
    );
    await bus.publish(await store({ key, event, contents: [] }));
    log.debug({ runId, source, pages: pages.size }, "source fetched");
  };
}
