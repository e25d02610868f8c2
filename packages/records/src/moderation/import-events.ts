import { type ParsedEvent, sha256 } from "@vigie/contracts";
import type { Db } from "@vigie/store";
import { patchBetween, same } from "../data.ts";
import { dayAt } from "../dates/local-time.ts";
import { probesFor } from "../identity/keys.ts";
import { parsedEntry } from "../reading/entry.ts";
import { findRecord } from "../reading/find-record.ts";
import { sightingOf } from "../reading/settle-page.ts";
import { EVENTS, IMPORT, type RecordData, type RecordState, type Sighting, type Status } from "../record.ts";
import { setData } from "../standing.ts";
import { save } from "../store/save.ts";
import { lockRecords, WorkingSet } from "../store/working-set.ts";
import { merge } from "./actions.ts";

export type ImportedEvent = ParsedEvent & { status?: Status; fields?: RecordData };

export interface ImportCounts {
  created: number;
  updated: number;
  unchanged: number;
  /** Of those created, how many took the place of a record that a page had given already. */
  merged: number;
}

const PAGE = { id: IMPORT, source: IMPORT, url: "" };
const STEP = { action: "imported", actor: IMPORT } as const;
const CHUNK = 1000;
const MAX_ID_LENGTH = 255;

/** The owner's id where there is one; its second use, for another date, gets that date added. */
function withIds(events: ImportedEvent[]): [string, ImportedEvent][] {
  const byId = new Map<string, ImportedEvent>();
  for (const event of events) {
    const { uid, title, start, venue, town } = event;
    const derived = sha256(JSON.stringify([uid, title, start, venue, town])).slice(0, 12);
    const usable = uid && uid.length <= MAX_ID_LENGTH && !/\p{Cc}/u.test(uid) ? [uid, `${uid}-${start}`] : [];
    const isFree = (id: string) => !byId.has(id) || same(byId.get(id), event);
    byId.set(usable.find(isFree) ?? derived, event);
  }
  return [...byId];
}

/** The owner's file is its own authority, so its changes apply at once; but not over a moderator's edits. */
function refresh(record: RecordState, sighting: Sighting): void {
  const known = record.sightings.find(({ pageId }) => pageId === IMPORT);
  if (!known) return;
  const changes = Object.entries(patchBetween(known.data, sighting.data));
  setData(record, Object.fromEntries(changes.filter(([field]) => !record.edited.includes(field))));
  record.sightings = record.sightings.map((other) => (other === known ? { ...sighting, id: known.id } : other));
}

/** Loads an existing calendar, all or nothing. Importing the same events again changes nothing. */
export function importEvents(
  db: Db,
  events: ImportedEvent[],
  { timezone, now }: { timezone: string; now: Date },
): Promise<ImportCounts> {
  const all = withIds(events);
  return db.transaction().execute(async (trx) => {
    await lockRecords(trx);
    const counts = { created: 0, updated: 0, unchanged: 0, merged: 0 };
    const crawled = await trx
      .selectFrom("record_links")
      .select("source")
      .where("page_id", "!=", IMPORT)
      .limit(1)
      .execute();
    for (let done = 0; done < all.length; done += CHUNK) {
      const set = new WorkingSet(trx, now);
      const items = all.slice(done, done + CHUNK).map(([id, { status = "published", fields, ...event }]) => {
        const entry = parsedEntry({ ...fields, ...event }, timezone, {});
        const keys = crawled.length > 0 ? probesFor(entry.data, IMPORT, dayAt(now, timezone)) : [];
        return { id, status, entry, probe: { keys, title: event.title } };
      });
      await set.load(items.map(({ id }) => id));
      await set.loadCandidates(items.filter(({ id }) => !set.get(id)).map(({ probe }) => probe));
      for (const { id, status, entry, probe } of items) {
        const sighting = sightingOf(entry, PAGE);
        const known = set.get(id);
        if (known) {
          counts[set.update(known, STEP, (record) => refresh(record, sighting)) === known ? "unchanged" : "updated"] +=
            1;
          continue;
        }
        const isCrawled = (record: RecordState) => record.sightings.every(({ pageId }) => pageId !== IMPORT);
        const found = findRecord(entry, PAGE, set.candidates(probe).filter(isCrawled));
        const isSound = !entry.flags.some(({ code }) => code === "date_invalid");
        const created = set.create({ id, task: EVENTS, status: isSound ? status : "pending", timezone, sighting });
        counts.created += 1;
        if (found.kind !== "same") continue;
        merge(set, found.record, created, STEP);
        counts.merged += 1;
      }
      await save(set);
    }
    return counts;
  });
}
