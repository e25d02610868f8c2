import { pageRef, type RunSources, runSourcesSchema } from "@vigie/contracts";
import { type Db, getContents, insertRows, parseContent } from "@vigie/store";
import { sql } from "kysely";
import type { RunRow } from "../tally/counts.ts";

const NO_OUTCOME = "fetched, but no extractor reported on it before the run was closed";
const NEVER_SEEN = "announced by the fetcher, but nothing more was heard of it";
const SOURCE_SILENT = "the fetcher never finished this source";
const NEVER_STARTED = "the fetcher never answered the request for this run";

/** What a run still waits for. */
export interface Gaps {
  /** Candidates with no outcome. */
  waiting: number;
  /** Pages that should exist and have no row. */
  unseen: { source: string; url: string; reason: string }[];
}

export async function gapsOf(trx: Db, run: RunRow): Promise<Gaps> {
  const { rows } = await sql<{ source: string; announced: number | null; seen: number; waiting: number }>`
    select source, sources.pages as announced, coalesce(seen, 0) as seen, coalesce(waiting, 0) as waiting
    from (select source, pages from run_sources where run_id = ${run.id}) sources
    full join (
      select source, count(*)::int as seen, count(*) filter (where coalesce(outcome, 'lost') = 'lost')::int as waiting
      from run_pages where run_id = ${run.id} and not placeholder group by source
    ) pages using (source)`.execute(trx);
  const waiting = rows.reduce((sum, row) => sum + row.waiting, 0);
  if (!run.started_at) return { waiting, unseen: [{ source: "(all)", url: "", reason: NEVER_STARTED }] };

  const short = rows.filter((row) => row.announced !== null && row.announced > row.seen);
  if (short.length === 0 && run.sources_fetched >= (run.sources_expected ?? 0)) return { waiting, unseen: [] };

  const expected = await expectedSources(trx, run);
  const urls = new Map(expected.map(({ key, url }) => [key, url]));
  // A silent source counts as one lost page, unless a page of its own already says so.
  const accounted = new Set(rows.filter((row) => row.announced !== null || row.waiting > 0).map((row) => row.source));
  const silent = expected.filter(({ key }) => !accounted.has(key));
  const unseen = [
    ...silent.map(({ key, url }) => ({ source: key, url, reason: SOURCE_SILENT })),
    ...short.flatMap(({ source, announced, seen }) =>
      Array.from({ length: (announced ?? 0) - seen }, () => ({
        source,
        url: urls.get(source) ?? "",
        reason: NEVER_SEEN,
      })),
    ),
  ];
  return { waiting, unseen };
}

async function expectedSources(trx: Db, run: RunRow): Promise<RunSources> {
  const [body] = (await getContents(trx, [run.sources_hash ?? ""])).values();
  if (body) return parseContent(body, runSourcesSchema);
  // Retention took the list of a very old run. Its silent sources can still be counted, though not named.
  const length = (run.sources_expected ?? 0) - run.sources_fetched;
  return Array.from({ length }, (_, index) => ({ key: `(source ${index + 1})`, url: "" }));
}

/** Gives every gap the outcome `lost`, in place of what an earlier judgement wrote, and returns how many there are. */
export async function markLost(trx: Db, run: RunRow, { waiting, unseen }: Gaps, now: Date): Promise<number> {
  if (run.revision > 0) {
    await trx.deleteFrom("run_pages").where("run_id", "=", run.id).where("placeholder", "=", true).execute();
  }
  if (waiting > 0) {
    await trx
      .updateTable("run_pages")
      .set({ outcome: "lost", reason: NO_OUTCOME, time: now })
      .where("run_id", "=", run.id)
      .where("outcome", "is", null)
      .execute();
  }
  if (unseen.length > 0) {
    const rows = unseen.map((page, index) => ({
      ...page,
      run_id: run.id,
      page_id: `${pageRef(page.source, page.url).id}-${index}`,
      outcome: "lost" as const,
      placeholder: true,
      time: now,
    }));
    await insertRows(trx, "run_pages", rows).execute();
  }
  return waiting + unseen.length;
}
