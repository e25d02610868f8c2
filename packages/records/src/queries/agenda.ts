import { addDays, DAY_MS } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { occurrences, type Window } from "../dates/occurrences.ts";
import { EVENTS, eventOf, isEvent, type Status } from "../record.ts";
import type { AgendaEntry, Occurrence, RecordView } from "../views.ts";
import { getRecords } from "./list.ts";

const PAGE = 200;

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

/** The records that may have an occurrence in the window, by first start, a page at a time. */
async function* candidates(db: Db, { from, to, status = "published", limit }: AgendaQuery) {
  const all = db
    .selectFrom("records")
    .select(["id", "sort_key"])
    .where("task", "=", EVENTS)
    .where("status", "in", [status].flat())
    .where("last_day", ">=", addDays(from.toISOString().slice(0, 10), -1))
    .where("sort_key", "<", new Date(to.getTime() + DAY_MS).toISOString())
    .orderBy("sort_key")
    .orderBy("id");
  // With a limit, the first few records nearly always fill the list.
  const first = limit === undefined ? [] : await all.limit(limit + PAGE).execute();
  for (let done = 0; done < first.length; done += PAGE) yield first.slice(done, done + PAGE);
  if (limit !== undefined && first.length < limit + PAGE) return;
  const seen = new Set(first.map((row) => row.id));
  const rest = (await all.execute()).filter((row) => !seen.has(row.id));
  for (let done = 0; done < rest.length; done += PAGE) yield rest.slice(done, done + PAGE);
}

/** The occurrences that overlap a window, in order. */
export async function agenda(db: Db, query: AgendaQuery): Promise<AgendaEntry[]> {
  const { from, to, now, withCancelled = false, limit = Infinity } = query;
  const entries: AgendaEntry[] = [];
  const inOrder = () => entries.sort((a, b) => a.startsAt.getTime() - b.startsAt.getTime());
  for await (const page of candidates(db, query)) {
    const ids = page.map((row) => row.id);
    for (const record of await getRecords(db, ids, { now })) {
      for (const occurrence of recordOccurrences(record, { from, to })) {
        if (withCancelled || !occurrence.state) entries.push({ recordId: record.id, ...occurrence, record });
      }
    }
    // Once the list is full, no record that starts later can enter it.
    const last = entries.length >= limit ? inOrder()[limit - 1] : undefined;
    if (last && last.startsAt.toISOString() <= (page.at(-1)?.sort_key ?? "")) break;
  }
  return inOrder().slice(0, limit);
}
