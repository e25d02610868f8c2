import { addDays, DAY_MS } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { occurrences, type Window } from "../dates/occurrences.ts";
import { EVENTS, eventOf, isEvent, type Status } from "../record.ts";
import type { AgendaEntry, Occurrence, RecordView } from "../views.ts";
import { getRecords } from "./list.ts";

const CHUNK = 200;

/** A record's occurrences in a window, up to its horizon. A custom record has none. */
export function recordOccurrences(record: RecordView, window: Window): Occurrence[] {
  return isEvent(record) ? occurrences(eventOf(record), window, { horizon: record.horizon }) : [];
}

/** The events that may have an occurrence in a window, with a day's margin for zones. */
export function eventsAround(db: Db, { from, to }: Window) {
  return db
    .selectFrom("records")
    .where("task", "=", EVENTS)
    .where("last_day", ">=", addDays(from.toISOString().slice(0, 10), -1))
    .where("sort_key", "<", new Date(to.getTime() + DAY_MS).toISOString());
}

interface AgendaQuery extends Window {
  now: Date;
  /** Default: published. */
  status?: Status | Status[];
}

/** The occurrences that overlap a window, in order. Cancelled and postponed ones are left out. */
export async function agenda(db: Db, { from, to, now, status = "published" }: AgendaQuery): Promise<AgendaEntry[]> {
  const candidates = await eventsAround(db, { from, to })
    .select("id")
    .where("status", "in", [status].flat())
    .orderBy("sort_key")
    .orderBy("id")
    .execute();
  const entries: AgendaEntry[] = [];
  for (let done = 0; done < candidates.length; done += CHUNK) {
    const ids = candidates.slice(done, done + CHUNK).map((row) => row.id);
    for (const record of await getRecords(db, ids, { now })) {
      for (const occurrence of recordOccurrences(record, { from, to })) {
        if (!occurrence.state) entries.push({ recordId: record.id, ...occurrence, record });
      }
    }
  }
  return entries.sort((a, b) => a.startsAt.getTime() - b.startsAt.getTime());
}
