import type { Kysely } from "kysely";
import type { BatchTables } from "./schema/batches.ts";
import type { CoreTables } from "./schema/core.ts";
import type { ExtractorTables } from "./schema/extractor.ts";
import type { FetcherTables } from "./schema/fetcher.ts";
import type { LlmTables } from "./schema/llm.ts";
import type { MonitorTables } from "./schema/monitor.ts";
import type { RecordsTables } from "./schema/records.ts";
import type { WebTables } from "./schema/web.ts";

/**
 * Columns are text, integer, bigint, double precision, boolean, timestamptz, jsonb and bytea only: `pg` and PGlite
 * read those alike. A calendar day is text.
 */
export type Tables = CoreTables &
  FetcherTables &
  ExtractorTables &
  LlmTables &
  BatchTables &
  RecordsTables &
  MonitorTables &
  WebTables;

/** The store, or a transaction on it. PGlite has one connection: inside a transaction, use only that transaction. */
export type Db = Kysely<Tables>;
