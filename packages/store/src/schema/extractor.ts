import type { Json } from "../rows.ts";

type RawRecords = Record<string, unknown>[];

/** What a reading is, apart from its records. */
export interface ReadingColumns {
  page_id: string;
  fingerprint: string;
  snapshot_hash: string;
  /** Of the instructions, schema and gate. */
  prompt_hash: string;
  /** The day of the whole reading that this one is, or was derived from. Freshness counts from it. */
  read_on: string;
  settled: boolean;
  /** What that whole reading cost. */
  cost_usd: number;
}

export interface ExtractorTables {
  /** The reading that a page's records now follow. */
  current_readings: ReadingColumns & {
    source: string;
    /** Of the settings that shape records without being given to a model. */
    settings_hash: string;
    /** When the snapshot that was read was fetched, and when it was last seen. */
    fetched_at: Date;
    seen_at: Date;
    /** The run whose answer was refused for leaving out records that are still on the page. */
    blind_run_id: string | null;
    /** For each section that changes only in its digits, the reads in a row that found nothing in it. */
    counters: Json<Record<string, number>>;
  };
  /** A page's current reading and its recent ones, with the model's records as they came. */
  readings: ReadingColumns & { source: string; records: Json<RawRecords>; saved_at: Date };
  /** The answered parts of a page that could not be read whole, so that they are not paid for again. */
  kept_parts: { page_id: string; source: string; read_on: string; answers: Json<Record<string, RawRecords>> };
  leases: { page_id: string; holder: string; until: Date };
}

const readingColumns = `page_id text not null, fingerprint text not null, snapshot_hash text not null,
  prompt_hash text not null, read_on text not null, settled boolean not null, cost_usd double precision not null,
  source text not null`;

export const extractorSchema = [
  `create table current_readings (${readingColumns}, settings_hash text not null, fetched_at timestamptz not null,
    seen_at timestamptz not null, blind_run_id text, counters jsonb not null, primary key (page_id))`,
  `create table readings (${readingColumns}, records jsonb not null, saved_at timestamptz not null,
    primary key (page_id, fingerprint))`,
  `create table kept_parts (
    page_id text primary key, source text not null, read_on text not null, answers jsonb not null)`,
  "create table leases (page_id text primary key, holder text not null, until timestamptz not null)",
];
