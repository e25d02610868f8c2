import { once } from "node:events";
import { counted } from "@vigie/contracts";
import { allRecords, listRecords, type RecordFilter, type RecordView } from "@vigie/records";
import type { Action } from "../../program/action.ts";
import { loadSetup } from "../../setup/setup.ts";
import { print, printJson, table } from "../../terminal/output.ts";
import { withStore } from "../../wiring/store.ts";
import { recordsCsv } from "./csv.ts";
import { recordJson, recordRow } from "./describe.ts";

type Options = Omit<RecordFilter, "when"> & { upcoming?: boolean; limit?: number; json?: boolean; csv?: boolean };

const TABLE_ROWS = 200;

async function mapped<Item>(records: AsyncIterable<RecordView>, limit: number, map: (record: RecordView) => Item) {
  const items: Item[] = [];
  for await (const record of records) if (items.push(map(record)) >= limit) break;
  return items;
}

export const records: Action<Options> = async (_, options) => {
  const setup = await loadSetup(options);
  const { status, source, task, flag, needsReview, search, upcoming, limit } = options;
  const today = { now: setup.clock(), timezone: setup.config.timezone };
  const filter = {
    status,
    source,
    task,
    flag,
    needsReview,
    search,
    when: upcoming ? ("current" as const) : undefined,
    ...today,
  };
  await withStore(setup, async (db) => {
    if (options.json || options.csv) {
      const all = await mapped(allRecords(db, filter), limit ?? Infinity, recordJson);
      if (options.json) printJson(all);
      else if (!process.stdout.write(recordsCsv(all))) await once(process.stdout, "drain");
      return;
    }
    const { records: shown, total } = await listRecords(db, { ...filter, limit: limit ?? TABLE_ROWS });
    if (total === 0) return print("No records.");
    print(table(["id", "status", "when", "title", "source", "to check"], shown.map(recordRow)));
    if (total > shown.length)
      print(`${shown.length} of ${counted(total, "record")}. Narrow the list, or raise --limit.`);
  });
  return 0;
};
