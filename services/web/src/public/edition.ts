import { type AgendaEntry, getRecords, publicCursor, type RecordView } from "@vigie/records";
import { addDays, dayOf } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { sql } from "kysely";
import pLimit from "p-limit";
import type { Visit } from "../context.ts";
import { comingYear, listedOccurrences } from "./item.ts";

/** A subscribed calendar drops what leaves the feed, and last week's evening should not vanish at midnight. */
export const PAST_DAYS = 30;
const CHUNK = 500;

/** What is public on one day, after one change. */
export interface Edition {
  /** Horizons move with the local day, and cursors with the week in UTC. */
  day: string;
  sequence: number;
  records: RecordView[];
  /** From today on, in order. */
  entries: AgendaEntry[];
}

/** The published events that last until `day` or later, soonest first. Those in `known` are not loaded again. */
export async function eventsLastingUntil(db: Db, day: string, now: Date, known = new Map<string, RecordView>()) {
  const { ids } = await db
    .selectFrom("records")
    // As one value: the embedded store takes longer to hand over a row than to find it.
    .select(sql<string[] | null>`jsonb_agg(id order by sort_key, id)`.as("ids"))
    .where("status", "=", "published")
    .where("last_day", ">=", day)
    .where("task", "=", "events")
    .executeTakeFirstOrThrow();
  const missing = ids?.filter((id) => !known.has(id)) ?? [];
  // In chunks, so that the embedded store serves others in between.
  for (let done = 0; done < missing.length; done += CHUNK) {
    for (const record of await getRecords(db, missing.slice(done, done + CHUNK), { now })) known.set(record.id, record);
  }
  return (ids ?? []).flatMap((id) => known.get(id) ?? []).filter((record) => record.status === "published");
}

/**
 * Returns a function that keeps what it made of a record, for as long as the record and `variant` stay the same.
 * Editions share their unchanged records, so a decision costs one record's work and not the whole agenda's.
 */
export function perRecord<Value>(): (record: RecordView, variant: string, make: () => Value) => Value {
  const made = new WeakMap<RecordView, { variant: string; value: Value }>();
  return (record, variant, make) => {
    const known = made.get(record);
    if (known?.variant === variant) return known.value;
    const value = make();
    made.set(record, { variant, value });
    return value;
  };
}

async function unchangedRecords(db: Db, { records, sequence }: Edition): Promise<Map<string, RecordView>> {
  const known = new Map(records.map((record) => [record.id, record]));
  const changed = await db.selectFrom("record_changes").select("record_id").where("seq", ">", sequence).execute();
  for (const { record_id } of changed) known.delete(record_id);
  return known;
}

/** Returns a function that gives the present edition. Visitors who come together share the work of making it. */
export function editions(): (visit: Visit) => Promise<Edition> {
  const inTurn = pLimit(1);
  const entriesOf = perRecord<AgendaEntry[]>();
  let last: Edition | undefined;
  return ({ db, now, config: { timezone } }) =>
    inTurn(async () => {
      const day = `${timezone} ${dayOf(now, timezone)} ${dayOf(now, "UTC")}`;
      // Read before the records, so that a change in between is taken twice and not missed.
      const sequence = await publicCursor(db);
      if (last?.day === day && last.sequence === sequence) return last;
      const known = last?.day === day && last.sequence < sequence ? await unchangedRecords(db, last) : undefined;
      const records = await eventsLastingUntil(db, addDays(dayOf(now, timezone), -PAST_DAYS), now, known);
      const window = comingYear({ now, timezone });
      const upcoming = (record: RecordView) =>
        listedOccurrences(record, window)
          .filter(({ startsAt, endsAt }) => startsAt >= window.from || endsAt > window.from)
          .map((occurrence) => ({ ...occurrence, recordId: record.id, record }));
      const entries = records.flatMap((record) => entriesOf(record, day, () => upcoming(record)));
      last = { day, sequence, records, entries: entries.sort((a, b) => a.startsAt.getTime() - b.startsAt.getTime()) };
      return last;
    });
}

export const upcomingRecords = ({ entries }: Edition) => [...new Set(entries.map((entry) => entry.record))];
