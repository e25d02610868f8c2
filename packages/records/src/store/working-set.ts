import { randomBytes } from "node:crypto";
import { addTo } from "@vigie/contracts";
import { anyOf, type Db, json, lockForTransaction, type Row } from "@vigie/store";
import { sql } from "kysely";
import { same, unique } from "../data.ts";
import { broaderKey, isWorthLoading, keysOf, RECORDS_A_KEY } from "../identity/keys.ts";
import type { RecordData, RecordState, Sighting, Status } from "../record.ts";
import { flagsOf } from "../standing.ts";
import { historyRow, type Step, standingOf } from "./history.ts";

/** Where a new entry may have a record already. The title spares loading those that are plainly other events. */
export interface Probe {
  keys: string[];
  title: string;
}

let entropy = "";

/** Short enough to type; 48 bits. */
export function newId(): string {
  if (entropy === "") entropy = randomBytes(1200).toString("hex");
  const id = entropy.slice(0, 12);
  entropy = entropy.slice(12);
  return id;
}

/**
 * Every writer of records takes this one lock until it commits. So two extractors cannot both create an event, and
 * the numbers of public changes are in the order of commits.
 */
export function lockRecords(trx: Db): Promise<void> {
  return lockForTransaction(trx, "records");
}

/** The records that one transaction loads, decides on in memory, and then writes together. */
export class WorkingSet {
  readonly stored = new Map<string, RecordState>();
  readonly changed = new Map<string, RecordState>();
  /** The records that were given their id here, and so have no row anywhere yet. */
  readonly invented = new Set<string>();
  readonly removed = new Set<string>();
  readonly history: Row<"record_history">[] = [];
  readonly #byKey = new Map<string, { id: string; title: string }[]>();

  constructor(
    readonly db: Db,
    readonly now: Date,
  ) {}

  get(id: string): RecordState | undefined {
    return this.changed.get(id) ?? this.stored.get(id);
  }

  async load(ids: readonly string[]): Promise<void> {
    const missing = unique(ids).filter((id) => !this.get(id));
    if (missing.length === 0) return;
    const rows = await this.db.selectFrom("record_states").selectAll().where("id", "=", anyOf(missing)).execute();
    for (const { id, state } of rows) this.stored.set(id, state as RecordState);
  }

  /** Loads the records that these pages show, or showed, and that had not ended before `fromDay`. */
  async loadPages(pageIds: readonly string[], fromDay: string): Promise<Map<string, RecordState[]>> {
    // `offset 0` keeps each lookup on its index even where the planner has no statistics, as on PGlite.
    const { rows } = await sql<{ page_id: string; state: RecordState }>`
      select page_id, (select state from record_states where id = record_id) as state
      from jsonb_array_elements_text(${json(pageIds)}) as page(id),
      lateral (select page_id, record_id from record_links where page_id = page.id and last_day >= ${fromDay} offset 0) as link`.execute(
      this.db,
    );
    const byPage = new Map<string, RecordState[]>();
    for (const { page_id, state } of rows) {
      this.stored.set(state.id, state);
      addTo(byPage, page_id, state);
    }
    return byPage;
  }

  async loadCandidates(probes: Probe[]): Promise<void> {
    const wanted = new Set(probes.flatMap((probe) => probe.keys));
    const keys = [...wanted].map((key) => ({ key, broader: broaderKey(key) }));
    await this.#loadKeys(keys.filter(({ broader }) => !wanted.has(broader)).map(({ key }) => key));
    // A narrower key adds something only where the broader one has more records than were taken.
    const isCrowded = (key: string) => wanted.has(key) && (this.#byKey.get(key)?.length ?? 0) >= RECORDS_A_KEY;
    await this.#loadKeys(keys.filter(({ broader }) => isCrowded(broader)).map(({ key }) => key));
    await this.load(probes.flatMap((probe) => this.#idsUnder(probe)));
  }

  async #loadKeys(keys: string[]): Promise<void> {
    if (keys.length === 0) return;
    const { rows } = await sql<Row<"record_keys">>`
      select found.* from jsonb_array_elements_text(${json(keys)}) as probe(key),
      lateral (select * from record_keys where key = probe.key order by record_id limit ${sql.lit(RECORDS_A_KEY)}) as found`.execute(
      this.db,
    );
    for (const { key, record_id: id, title } of rows) addTo(this.#byKey, key, { id, title });
  }

  #idsUnder({ keys, title }: Probe): string[] {
    const found = keys.flatMap(
      (key) => this.#byKey.get(key)?.filter((other) => isWorthLoading(key, title, other.title)) ?? [],
    );
    return unique(found.map(({ id }) => id));
  }

  /** The loaded records under a probe's keys, those made in this transaction included. */
  candidates(probe: Probe): RecordState[] {
    return this.#idsUnder(probe).flatMap((id) => {
      const record = this.get(id);
      return record && record.status !== "merged" ? [record] : [];
    });
  }

  #put(record: RecordState): RecordState {
    this.changed.set(record.id, record);
    for (const [key, title] of keysOf(record)) {
      const known = this.#byKey.get(key) ?? [];
      if (known.length < 2 * RECORDS_A_KEY && !known.some(({ id }) => id === record.id))
        addTo(this.#byKey, key, { id: record.id, title });
    }
    return record;
  }

  create(fields: {
    id?: string;
    task: string;
    status: Status;
    timezone: string;
    sighting: Sighting;
    duplicates?: string[];
  }) {
    const { id = newId(), task, status, timezone, sighting, duplicates = [] } = fields;
    if (fields.id === undefined) this.invented.add(id);
    const data: RecordData = sighting.data;
    const at = this.now.toISOString();
    const standing = { status, data, edited: [], revision: {}, overruled: {}, accepted: [], duplicates };
    return this.#put({
      id,
      task,
      version: 1,
      ...standing,
      sightings: [sighting],
      timezone,
      createdAt: at,
      createdAs: status,
      updatedAt: at,
    });
  }

  /**
   * Applies `change` to a shallow copy, which must replace the record's fields and not alter them. If a moderator could
   * see the difference, the version grows and the step enters the history.
   */
  update(before: RecordState, step: Step, change: (record: RecordState) => void): RecordState {
    const after = { ...before };
    change(after);
    if (same(before, after)) return before;
    const flags = flagsOf(after);
    after.accepted = after.accepted.filter((code) => flags.some((flag) => flag.code === code));
    if (step.decisionId || !same(standingOf(before), standingOf(after)) || !same(flagsOf(before), flags)) {
      after.version += 1;
      after.updatedAt = this.now.toISOString();
      const published = !step.decisionId && step.action === "revised" && before.status !== after.status;
      this.history.push(historyRow(before, after, published ? { ...step, action: "published" } : step, this.now));
    }
    return this.#put(after);
  }
}
