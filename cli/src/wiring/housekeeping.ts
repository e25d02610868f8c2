import { dropProblemMessages } from "@vigie/bus";
import { DAY_MS, type Running, repeat } from "@vigie/runtime";
import { dropContents, dropStoredEvents, migrations, tablesOf, upsertRows } from "@vigie/store";
import { sql } from "kysely";
import type { Wiring } from "./wiring.ts";

const CHECK_EVERY_MS = 600_000;

/** Once a day, drops what is past its retention. Records, decisions and the ledger are kept for good. */
async function tidyUp({ setup, store, bus }: Wiring): Promise<void> {
  const { db } = store;
  const [{ config }, now] = [await setup.currentConfig(), setup.clock()];
  const { days, outcomeDays } = config.retention;
  const key = `${now.toISOString().slice(0, 10)} ${days} ${outcomeDays}`;
  if (await db.selectFrom("housekeeping").select("key").where("key", "=", key).executeTakeFirst()) return;

  const ago = (count: number) => new Date(now.getTime() - count * DAY_MS);
  const [fetcher, extractor, monitor, records] = await Promise.all([
    import("@vigie/fetcher"),
    import("@vigie/extractor"),
    import("@vigie/monitor"),
    import("@vigie/records"),
  ]);
  await bus.retain(days);
  // A day longer than the stream, since a run's events come somewhat after what they refer to.
  const before = ago(days + 1);
  await dropStoredEvents(db, before);
  await dropProblemMessages(db, before);
  await monitor.pruneRuns(db, ago(Math.max(outcomeDays, days)));
  await fetcher.pruneHttpCache(db, before);
  await extractor.pruneReadings(db, now, Math.max(config.reread.afterDays, config.reread.settledDays) + 1);
  await extractor.dropFinished(db, now);
  await dropContents(db, before, [
    extractor.readSnapshots(db),
    extractor.deferredContents(),
    records.recordContentHashes(db),
  ]);
  // PGlite has no background process to do this.
  if (store.role === "holder")
    await sql`vacuum (analyze) ${sql.join(tablesOf(migrations).map((table) => sql.id(table)))}`.execute(db);

  await db.deleteFrom("housekeeping").execute();
  await upsertRows(db, "housekeeping", ["key"], [{ key, time: now }]);
}

export function keepHouse(wiring: Wiring): Running {
  return repeat({ what: "dropping old data", everyMs: CHECK_EVERY_MS, log: wiring.setup.log }, () => tidyUp(wiring));
}
