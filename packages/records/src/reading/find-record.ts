import { dayPart } from "../dates/local-time.ts";
import { comparePlaces } from "../identity/places.ts";
import { asOccurrence, compareTimes, judgePair } from "../identity/same-event.ts";
import { compareTitles, isWording } from "../identity/titles.ts";
import { type EventFields, eventOf, IMPORT, type RecordState, type Sighting } from "../record.ts";
import type { Entry } from "./entry.ts";

export type Finding =
  { kind: "same" | "occurrence" | "moved"; record: RecordState } | { kind: "new"; duplicates: string[] };

const MOST_SUGGESTIONS = 3;

type Verdict = "same" | "occurrence" | "moved" | "doubtful" | "different";

function judgeSighting(entry: Entry, source: string, other: Sighting): Verdict {
  const [event, known] = [eventOf(entry), eventOf(other)];
  const close = other.source === source || other.source === IMPORT || source === IMPORT;
  const formerly = entry.movedFrom && judgePair({ ...event, start: dayPart(entry.movedFrom) }, known, close);
  if (formerly === "same") return "moved";
  const occurrence = asOccurrence(known, event);
  if (occurrence) {
    const verdict = judgePair(event, occurrence, close);
    const isExcepted = known.recurrence?.exceptions?.some((start) => occurrence.start.startsWith(start));
    if (isExcepted && !event.state) return "different";
    if (verdict !== "same") return verdict;
    // A series that has left its page no longer grows, so it cannot stand for a date that a page announces.
    return other.goneOn ? "doubtful" : "occurrence";
  }
  // A series that covers a date with a record of its own: a moderator says which to keep.
  const covering = asOccurrence(event, known);
  if (!covering) return judgePair(event, known, close);
  const isExcepted = event.recurrence?.exceptions?.some((start) => covering.start.startsWith(start));
  return isExcepted || judgePair(covering, known, close) === "different" ? "different" : "doubtful";
}

/** Two entries of one page are two events, unless they look so alike that a moderator should say. */
function judgeNeighbour(event: EventFields, other: EventFields): Verdict {
  const alike = isWording(compareTitles(event.title, other.title)) && compareTimes(event, other) === "agree";
  return alike && comparePlaces(event, other) !== "differ" && judgePair(event, other, true) === "same"
    ? "doubtful"
    : "different";
}

function judgeRecord(entry: Entry, page: { id: string; source: string }, record: RecordState): Verdict {
  const own = record.sightings.filter((sighting) => !sighting.occurrence);
  const neighbour = own.find((sighting) => sighting.pageId === page.id && !sighting.goneOn);
  const verdicts = own.map((sighting) => judgeSighting(entry, page.source, sighting));
  if (neighbour && !verdicts.includes("occurrence")) return judgeNeighbour(eventOf(entry), eventOf(neighbour));
  const verdict =
    (["same", "occurrence", "moved", "doubtful"] as const).find((kind) => verdicts.includes(kind)) ?? "different";
  // A page that names no place must not tie together two that name different ones.
  const isElsewhere = own.some(
    (sighting) => !sighting.goneOn && comparePlaces(eventOf(entry), eventOf(sighting)) === "differ",
  );
  if (!isElsewhere || verdict === "different" || verdict === "doubtful") return verdict;
  return own.some((sighting) => comparePlaces(eventOf(entry), eventOf(sighting)) === "agree") ? verdict : "different";
}

/** Which stored record, if any, a page's new entry is. When it could be either of two, it is neither. */
export function findRecord(entry: Entry, page: { id: string; source: string }, candidates: RecordState[]): Finding {
  const judged = candidates.map((record) => ({ record, kind: judgeRecord(entry, page, record) }));
  const isExact = ({ sightings }: RecordState) =>
    sightings.some(({ data }) =>
      ["title", "start", "venue", "town"].every((field) => data[field] === entry.data[field]),
    );
  for (const kind of ["same", "occurrence", "moved"] as const) {
    const records = judged.filter((other) => other.kind === kind).map(({ record }) => record);
    const record = records.length === 1 ? records[0] : records.find(isExact);
    if (record) return { kind, record };
  }
  const doubtful = judged.filter(({ kind }) => kind !== "different");
  return { kind: "new", duplicates: doubtful.slice(0, MOST_SUGGESTIONS).map(({ record }) => record.id) };
}
