import { addDays, DAY_MS } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { occurrences, type Window } from "../dates/occurrences.ts";
import { EVENTS, eventOf, isEvent, type Status } from "../record.ts";
import type { AgendaEntry, Occurrence, RecordView } from "../views.ts";
import { getRecords } from "./list.ts";

const PAGE = 500;

/** A record's occurrences in a window, up to its horizon. A custom record has none. */
export function recordOccurrences(record: RecordView, window: Window): Occurrence[] {
  return isEvent(record) ? occurrences(eventOf(record), window, { horizon: record.horizon }) : [];
}

export interface AgendaQuery extends Window {
  now: Date;
  /** Default: published. */
  status?: Status | Status[];
  /** Keeps cancelled and postponed occurrences, which have a `state`. */
  withCancelled?: boolean;
  /** Only the first so many. */
  limit?: number;
}

/** The occurrences that overlap a window, in order. */
export async function agenda(db: Db, query: AgendaQuery): Promise<AgendaEntry[]> {
  const { from, to, now, status = "published", withCancelled = false, limit = Infinity } = query;
  const rows = await db
    .selectFrom("records")
    .select(["id", "sort_key"])
    .where("task", "=", EVENTS)
    .where("status", "in", [status].flat())
    .where("last_day", ">=", addDays(from.toISOString().slice(0, 10), -1))
    .where("sort_key", "<", new Date(to.getTime() + DAY_MS).toISOString())
    .orderBy("sort_key")
    .orderBy("id")
    .execute();
  const entries: AgendaEntry[] = [];
  const inOrder = () => entries.sort((a, b) => a.startsAt.getTime() - b.startsAt.getTime());
  for (let done = 0; done < rows.length; done += PAGE) {
    const page = rows.slice(done, done + PAGE);
    // Records come by first start, so once the list is full none that starts later can enter it.
    const last = entries.length >= limit ? inOrder()[limit - 1] : undefined;
    if (last && last.startsAt.toISOString() <= (page[0]?.sort_key ?? "")) break;
    const ids = page.map((row) => row.id);
    for (const record of await getRecords(db, ids, { now })) {
      for (const occurrence of recordOccurrences(record, { from, to })) {
        if (withCancelled || !occurrence.state) entries.push({ recordId: record.id, ...occurrence, record });
      }
    }
  }
  return inOrder().slice(0, limit);
}
