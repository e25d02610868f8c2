import type { Json } from "../rows.ts";

/** Written by `@vigie/records` alone, under one lock. It also gives the shapes of the jsonb columns. */
export interface RecordsTables {
  /** What lists filter, count and sort by. It is kept narrow, so that a scan of every record stays quick. */
  records: {
    id: string;
    task: string;
    status: "pending" | "published" | "rejected" | "merged";
    needs_review: boolean;
    /** Flag codes, each between spaces. */
    flags: string;
    search: string;
    /** An event's start in UTC. Other records follow, oldest first. */
    sort_key: string;
    last_day: string;
  };
  record_states: { id: string; state: Json<unknown> };
  /** Which page shows which record. */
  record_links: { page_id: string; record_id: string; source: string; last_day: string; present: boolean };
  /** Where to look for records that may be the same event. */
  record_keys: { key: string; record_id: string; title: string };
  /** The posters that records show. */
  record_images: { record_id: string; hash: string };
  /** When each line of a page was first seen. */
  record_pages: { page_id: string; source: string; first_run_id: string; first_read_at: Date; texts: Json<unknown> };
  /** "Reject all like this". */
  record_rules: { decision_id: string; source: string; title: string; created_at: Date };
  record_history: {
    record_id: string;
    /** The record's version after this step. */
    version: number;
    /** Shared by the records of one decision; null for what a page changed. */
    decision_id: string | null;
    action: string;
    actor: string;
    at: Date;
    undone: boolean;
    detail: Json<unknown>;
  };
  /** The latest public change of each record that was ever published. It outlives a purge. */
  record_changes: { record_id: string; task: string; seq: number; revision: number; at: Date };
}

export const recordsSchema = [
  `create table records (
    id text collate "C" primary key, task text not null, status text not null, needs_review boolean not null,
    flags text not null, search text not null, sort_key text collate "C" not null, last_day text collate "C" not null)`,
  "create index records_in_order on records (sort_key, id)",
  "create index records_to_review on records (sort_key, id) include (last_day, status) where needs_review",
  "create index records_current on records (status, last_day)",
  `create table record_states (id text collate "C" primary key, state jsonb not null)`,
  `create table record_links (
    page_id text collate "C" not null, record_id text collate "C" not null, source text not null,
    last_day text collate "C" not null, present boolean not null, primary key (page_id, record_id))`,
  "create index record_links_of_source on record_links (source, last_day)",
  `create table record_keys (
    key text collate "C" not null, record_id text collate "C" not null, title text not null,
    primary key (key, record_id))`,
  `create table record_images (record_id text collate "C" not null, hash text not null, primary key (record_id, hash))`,
  "create index record_images_by_hash on record_images (hash)",
  `create table record_pages (
    page_id text primary key, source text not null, first_run_id text not null, first_read_at timestamptz not null,
    texts jsonb not null)`,
  "create index record_pages_of_source on record_pages (source, first_read_at)",
  `create table record_rules (
    decision_id text not null, source text not null, title text not null, created_at timestamptz not null,
    primary key (source, title, decision_id))`,
  `create table record_history (
    record_id text collate "C" not null, version integer not null, decision_id text, action text not null,
    actor text not null, at timestamptz not null, undone boolean not null, detail jsonb not null,
    primary key (record_id, version))`,
  "create index record_history_of_decision on record_history (decision_id) where decision_id is not null",
  "create index record_history_in_order on record_history (at) where decision_id is not null",
  `create table record_changes (
    record_id text collate "C" primary key, task text not null, seq bigint not null unique, revision integer not null,
    at timestamptz not null)`,
];
