import { changesBetween, patched, unique } from "../data.ts";
import type { RecordState, Sighting } from "../record.ts";
import { flagsOf, horizonOf, needsReview, titleOf } from "../standing.ts";
import { highlight } from "../text/fold.ts";
import type { Evidence, RecordView, SourceLink } from "../views.ts";

export interface StoredRecord {
  state: unknown;
  revision: number | null;
  at: Date | null;
}

/** One link for each page, those that still show the record first. */
export function linksOf({ sightings }: RecordState): SourceLink[] {
  const links = new Map<string, SourceLink>();
  const rank = (sighting: Sighting) => (sighting.url === "" ? 2 : Number(Boolean(sighting.goneOn)));
  for (const { pageId, source, url, goneOn, fromCalendar } of sightings.toSorted((a, b) => rank(a) - rank(b))) {
    if (!links.has(pageId) && url !== "") links.set(pageId, { source, url, gone: Boolean(goneOn), fromCalendar });
  }
  return [...links.values()];
}

function evidenceOf({ source, url, goneOn, evidence, excerpt, data, images = [] }: Sighting): Evidence {
  const segments = excerpt ? highlight(excerpt, evidence ?? "", `${data.title}`) : [];
  return { source, url, gone: Boolean(goneOn), quote: evidence, excerpt: segments, imageHashes: images };
}

export function viewOf({ state, revision, at }: StoredRecord, now: Date): RecordView {
  const record = state as RecordState;
  const flags = flagsOf(record);
  const links = linksOf(record);
  let evidence: Evidence[] | undefined;
  return {
    id: record.id,
    task: record.task,
    status: record.status === "merged" ? "rejected" : record.status,
    version: record.version,
    title: titleOf(record),
    source: links[0]?.source ?? record.sightings[0]?.source ?? "",
    url: links[0]?.url ?? "",
    links,
    data: record.data,
    flags,
    needsReview: needsReview(record, flags),
    revision: changesBetween(record.data, patched(record.data, record.revision)),
    editedFields: record.edited,
    duplicateIds: record.duplicates,
    // Feeds and exports list thousands of records and never look at it.
    get evidence() {
      evidence ??= record.sightings.filter((sighting) => sighting.url !== "").map(evidenceOf);
      return evidence;
    },
    imageHashes: unique(record.sightings.flatMap((sighting) => sighting.images ?? [])),
    horizon: horizonOf(record, now),
    publicRevision: revision ?? 0,
    publicChangedAt: at ?? undefined,
    mergedInto: record.mergedInto,
    createdAt: new Date(record.createdAt),
    updatedAt: new Date(record.updatedAt),
  };
}
