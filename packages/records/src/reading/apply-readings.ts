import { addDays } from "@vigie/runtime";
import { type Db, json, type Row, upsert } from "@vigie/store";
import { sql } from "kysely";
import { same, unique } from "../data.ts";
import { save } from "../store/save.ts";
import { lockRecords, WorkingSet } from "../store/working-set.ts";
import type { Applied, Reading } from "../types.ts";
import type { TextGroup } from "./first-seen.ts";
import { planPage } from "./plan-page.ts";
import { type PageWork, probeOf, settlePage } from "./settle-page.ts";

/** An event that has just passed may still be announced as moved. */
const REMEMBERED_DAYS = 14;

interface Background {
  pages: Row<"record_pages">[];
  sources: { source: string; first_run_id: string | null; refused: [string, string][] }[];
}

async function loadBackground(trx: Db, readings: Reading[]) {
  const pageIds = readings.map(({ page }) => page.id);
  const sourceKeys = unique(readings.map(({ source }) => source.key));
  // Postgres overrates the lookups that follow, and would spend longer compiling them than running them.
  const { rows } = await sql<Background>`select set_config('jit', 'off', true),
    to_jsonb(array(select (select to_jsonb(stored) from record_pages as stored where page_id = page.id)
      from jsonb_array_elements_text(${json(pageIds)}) as page(id))) as pages,
    to_jsonb(array(select jsonb_build_object('source', wanted.key,
        'first_run_id', (select first_run_id from record_pages where source = wanted.key order by first_read_at limit 1),
        'refused', array(select jsonb_build_array(title, decision_id) from record_rules where source = wanted.key))
      from jsonb_array_elements_text(${json(sourceKeys)}) as wanted(key))) as sources`.execute(trx);
  const { pages = [], sources = [] } = rows[0] ?? {};
  return {
    pages: new Map(pages.filter(Boolean).map((row) => [row.page_id, row])),
    sources: new Map(
      sources.map((row) => [row.source, { firstRunId: row.first_run_id, refused: new Map(row.refused) }]),
    ),
  };
}

/**
 * Makes the stored records agree with what these pages hold, inside the caller's transaction, in a number of
 * statements that depends on neither the pages nor the records. No page may come twice. A dry run writes nothing.
 */
export async function applyReadings(
  trx: Db,
  readings: Reading[],
  { now, dryRun = false }: { now: Date; dryRun?: boolean },
): Promise<Applied[]> {
  if (readings.length === 0) return [];
  if (!dryRun) await lockRecords(trx);
  const set = new WorkingSet(trx, now);
  const { pages, sources } = await loadBackground(trx, readings);
  const fromDay = addDays(now.toISOString().slice(0, 10), -REMEMBERED_DAYS);
  const shown = await set.loadPages(
    readings.map(({ page }) => page.id),
    fromDay,
  );

  const pageRows: Row<"record_pages">[] = [];
  const planned = readings.map((reading): PageWork | Applied => {
    const { page, runId, task } = reading;
    const stored = pages.get(page.id);
    const { firstRunId, refused = new Map<string, string>() } = sources.get(reading.source.key) ?? {};
    const own = (shown.get(page.id) ?? [])
      .filter((record) => record.task === task.name)
      .flatMap((record) =>
        record.sightings.filter(({ pageId }) => pageId === page.id).map((known) => ({ known, record })),
      );
    const memory = {
      known: own.map(({ known }) => known),
      texts: (stored?.texts ?? []) as TextGroup[],
      isFirstReading: !stored && (firstRunId ?? runId) === runId,
    };
    const plan = planPage(reading, memory, now);
    if ("blind" in plan) return { kind: "blind", reason: plan.blind };
    if (plan.texts && !same(plan.texts, stored?.texts)) {
      const first = { first_run_id: stored?.first_run_id ?? runId, first_read_at: stored?.first_read_at ?? now };
      pageRows.push({ page_id: page.id, source: reading.source.key, ...first, texts: plan.texts });
    }
    const recordIds = new Map(own.map(({ known, record }) => [known.id, record.id]));
    const probes = new Map(
      plan.entries.flatMap(({ entry, known }) => (known ? [] : [[entry, probeOf(entry, reading, now)] as const])),
    );
    return { reading, plan, recordIds, probes, refused };
  });

  await set.loadCandidates(planned.flatMap((work) => ("kind" in work ? [] : [...work.probes.values()])));
  const applied = planned.map((work) => ("kind" in work ? work : settlePage(set, work, dryRun)));
  if (!dryRun) await save(set, upsert(trx, "record_pages", ["page_id"], pageRows));
  return applied;
}
