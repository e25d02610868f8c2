import type { Recurrence } from "@vigie/contracts";
import { isBlank, isEmpty, patched, same } from "../data.ts";
import { dayPart, hasTime } from "../dates/local-time.ts";
import { seriesStartAt } from "../identity/same-event.ts";
import { type EventFields, eventOf, IMPORT, isEvent, type Patch, type RecordState, type Sighting } from "../record.ts";
import { acceptRevision, flagsOf, propose, setData } from "../standing.ts";
import { compareCustom, compareEvents, type Difference } from "./compare-versions.ts";

/** An event in the footer of a whole site is one record, and needs no link to every page. */
const MOST_SIGHTINGS = 20;

/** The series with what other pages say of single dates: cancelled, postponed, or on again. */
function withOccurrences(series: EventFields, sightings: Sighting[]): Recurrence {
  let overrides = series.recurrence?.overrides ?? [];
  for (const sighting of sightings) {
    const { start, state } = eventOf(sighting);
    const replaces = seriesStartAt(series, start);
    if (!replaces) continue;
    overrides = overrides.filter((override) => override.replaces !== replaces);
    if (state) overrides.push({ replaces, start: replaces, state });
  }
  return { ...series.recurrence, overrides: overrides.length > 0 ? overrides : undefined };
}

function differenceOf(record: RecordState, known: Sighting, sighting: Sighting): Difference {
  if (!isEvent(record)) return compareCustom(known.data, sighting.data);
  if (sighting.occurrence)
    return {
      material: eventOf(known).state === eventOf(sighting).state ? {} : occurrencePatch(record, sighting),
      wording: {},
    };
  const difference = compareEvents(
    eventOf(known),
    eventOf(sighting),
    known.lines !== undefined && known.lines === sighting.lines,
  );
  if (difference.material.recurrence) {
    const called = record.sightings.filter((other) => other.occurrence && eventOf(other).state);
    difference.material.recurrence = withOccurrences(eventOf(sighting), called);
  }
  return difference;
}

function occurrencePatch(record: RecordState, sighting: Sighting): Patch {
  return { recurrence: withOccurrences(patched(eventOf(record), record.revision), [sighting]) };
}

/** A published record neither gains nor swaps a poster behind the moderator's back. */
const mayChangePoster = (record: RecordState, automatic: boolean) => record.status !== "published" || automatic;

/** Takes in a page's new reading of its own entry, and tells whether more than the wording changed. */
export function reviseSighting(record: RecordState, known: Sighting, sighting: Sighting, automatic: boolean): boolean {
  const { material, wording } = differenceOf(record, known, sighting);
  const leads = record.sightings.find((other) => !other.goneOn || other.id === known.id)?.id === known.id;
  const images = mayChangePoster(record, automatic) ? sighting.images : known.images;
  record.sightings = record.sightings.map((other) => (other.id === known.id ? { ...sighting, images } : other));
  if (leads && (record.status !== "published" || (automatic && sighting.parsed))) {
    setData(record, Object.fromEntries(Object.entries(wording).filter(([field]) => !record.edited.includes(field))));
  }
  propose(record, material);
  return !isEmpty(material);
}

/** What a page that shows a record for the first time changes in it. Where pages disagree, the first one stands. */
function patchOnJoining(record: RecordState, sighting: Sighting, moved: boolean): Patch {
  if (!isEvent(record)) {
    const latest = record.sightings.at(-1)?.data ?? record.data;
    return compareCustom(latest, { ...latest, ...sighting.data }).material;
  }
  const {
    start,
    end = null,
    timezone,
    allDay: _allDay,
    recurrence: _recurrence,
    state,
    ...details
  } = eventOf(sighting);
  if (sighting.occurrence) return state ? occurrencePatch(record, sighting) : {};
  if (moved) return { start, end, timezone, state: state ?? null };
  const isOpen = (field: string) => isBlank(record.data[field]) && !record.edited.includes(field);
  const blanks = record.status === "published" ? [] : Object.entries(details).filter(([field]) => isOpen(field));
  const own = eventOf(record);
  const gainsTime = record.status === "pending" && hasTime(start) && own.start === dayPart(start) && !own.end;
  return {
    ...Object.fromEntries(blanks),
    ...(gainsTime && !record.edited.includes("start") && { start, end, timezone }),
    ...(state && { state }),
  };
}

/** Adds a page to a record, and tells whether that changed the record's data. */
export function joinSighting(
  record: RecordState,
  sighting: Sighting,
  { moved, today, automatic }: { moved: boolean; today: string; automatic: boolean },
): boolean {
  const before = [record.data, record.revision];
  const patch = patchOnJoining(record, sighting, moved);
  let others = record.sightings.filter((other) => {
    if (other.occurrence) return eventOf(other).start >= today;
    return isEvent(record) || other.pageId !== sighting.pageId;
  });
  if (others.length >= MOST_SIGHTINGS) others = others.filter((other) => !other.goneOn || other.pageId === IMPORT);
  if (others.length >= MOST_SIGHTINGS) return false;
  record.sightings = [...others, mayChangePoster(record, automatic) ? sighting : { ...sighting, images: undefined }];
  propose(record, patch);
  return !same(before, [record.data, record.revision]);
}

/** For a source that publishes by itself: whatever has no flag goes out, unless a moderator held it back. */
export function publishIfClean(record: RecordState): void {
  if (flagsOf(record).some(({ code }) => code !== "edit_overrules_page")) return;
  if (record.status === "published") acceptRevision(record);
  else if (record.status === "pending" && !record.moderated) record.status = "published";
}
