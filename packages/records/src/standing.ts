import { clip } from "@vigie/contracts";
import { addDays } from "@vigie/runtime";
import { isEmpty, patched, same } from "./data.ts";
import { dayAt, dayPart, hasTime } from "./dates/local-time.ts";
import { lastDayOf } from "./dates/occurrences.ts";
import {
  eventOf,
  type Flag,
  type FlagCode,
  IMPORT,
  isEvent,
  NO_END,
  type Patch,
  type RecordData,
  type RecordState,
} from "./record.ts";

const HORIZON_DAYS = 56;
/** The flags that bring a published record back to a moderator. */
const NEWS: FlagCode[] = ["gone", "omitted", "edit_overrules_page"];
const ABOUT_START: FlagCode[] = ["date_invalid", "date_unsupported", "weekday_mismatch", "year_guessed"];

export function zoneOf(record: RecordState): string {
  return (isEvent(record) && eventOf(record).timezone) || record.timezone;
}

export function titleOf(record: { task: string; data: RecordData }): string {
  const { title, name } = record.data;
  if (typeof (title ?? name) === "string") return `${title ?? name}`;
  const values = Object.values(record.data).flat();
  return clip(values.filter((value) => typeof value !== "object").join(", "), 120);
}

/** The day on which the last page that showed the record stopped doing so. */
export function goneOn({ sightings }: RecordState): string | undefined {
  const own = sightings.filter((sighting) => sighting.pageId !== IMPORT && !sighting.occurrence);
  const days = own.map((sighting) => sighting.goneOn);
  return days.includes(undefined) ? undefined : days.sort().at(-1);
}

function isAnswered({ code }: Flag, { edited }: RecordState): boolean {
  if (ABOUT_START.includes(code)) return edited.includes("start");
  if (code === "end_before_start") return edited.includes("end");
  if (code === "link_not_on_page") return edited.includes("url");
  return (code === "undated_exception" || code === "rule_doubtful") && edited.includes("recurrence");
}

export function flagsOf(record: RecordState): Flag[] {
  const own = record.sightings.filter((sighting) => !sighting.occurrence);
  const present = own.filter((sighting) => !sighting.goneOn);
  // A waiting revision is judged by the checks of every page; otherwise, one page that passes them vouches for it.
  const vouched = isEmpty(record.revision) && present.some((sighting) => sighting.flags.length === 0);
  const checked = vouched ? [] : ([...present, ...own].find((sighting) => sighting.flags.length > 0)?.flags ?? []);
  const flags = checked.filter((flag) => !isAnswered(flag, record));
  const gone = goneOn(record);
  if (gone) flags.push({ code: "gone", message: `Gone from its page since ${gone}` });
  if (present.length > 0 && present.every((sighting) => sighting.omitted)) {
    flags.push({ code: "omitted", message: "Still in the page's text, but the model no longer reports it" });
  }
  if (record.duplicates.length > 0) {
    flags.push({ code: "possible_duplicate", message: `Possible duplicate of ${record.duplicates.join(", ")}` });
  }
  for (const [field, value] of Object.entries(record.overruled)) {
    const now = value === null ? `no ${field}` : `the ${field} ${clip(JSON.stringify(value), 120)}`;
    flags.push({ code: "edit_overrules_page", message: `The page now gives ${now}; the edit is kept` });
  }
  return flags;
}

export function needsReview(record: RecordState, flags = flagsOf(record)): boolean {
  if (record.status !== "published") return record.status === "pending";
  return !isEmpty(record.revision) || flags.some(({ code }) => NEWS.includes(code) && !record.accepted.includes(code));
}

function isOpenProse(record: RecordState): boolean {
  if (!isEvent(record) || !eventOf(record).recurrence?.rule) return false;
  return !record.sightings.some((sighting) => sighting.parsed) && lastDayOf(eventOf(record), zoneOf(record)) === NO_END;
}

/** A series with no stated end is shown eight weeks ahead, and stops growing when its page stops saying so. */
export function horizonOf(record: RecordState, now: Date): string | undefined {
  if (!isOpenProse(record)) return undefined;
  const from = goneOn(record) ?? dayAt(now, zoneOf(record));
  // One that begins later still shows its first date.
  return [addDays(from, HORIZON_DAYS), dayPart(eventOf(record).start)].sort()[1];
}

/** The last day on which the record matters, as published or as its page now has it. */
export function lastDay(record: RecordState): string {
  if (!isEvent(record)) return NO_END;
  const frozen = goneOn(record) && horizonOf(record, new Date(record.updatedAt));
  if (frozen) return frozen;
  const shown = lastDayOf(eventOf(record), zoneOf(record));
  if (isEmpty(record.revision)) return shown;
  const revised = lastDayOf(patched(eventOf(record), record.revision), zoneOf(record));
  return [shown, revised].sort()[1] ?? shown;
}

export function setData(record: RecordState, patch: Patch): void {
  record.data = patched(record.data, patch);
  if (isEvent(record)) record.data = patched(record.data, { allDay: hasTime(eventOf(record).start) ? null : true });
}

/** Takes in what a page changed. Edited fields stay as they are, and a published record's changes wait. */
export function propose(record: RecordState, patch: Patch): void {
  const direct: Patch = {};
  for (const [field, value] of Object.entries(patch)) {
    const waitsIn = record.edited.includes(field) ? "overruled" : record.status === "published" && "revision";
    if (!waitsIn) direct[field] = value;
    else {
      const { [field]: _, ...others } = record[waitsIn];
      record[waitsIn] = same(record.data[field] ?? null, value) ? others : { ...others, [field]: value };
    }
  }
  if (!isEmpty(direct)) setData(record, direct);
}

export function acceptRevision(record: RecordState): void {
  setData(record, record.revision);
  record.revision = {};
}

export function reject(record: RecordState): void {
  acceptRevision(record);
  record.status = "rejected";
}
