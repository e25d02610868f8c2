import type { EventOf } from "@vigie/contracts";
import type { Json } from "../rows.ts";

/** The first two are written by `packages/llm`, which gives their JSON its types; the others by the extractor. */
export interface BatchTables {
  /** A request for a Batch API: queued, then in a job, and at last with its answer. */
  batch_requests: {
    id: string;
    question: Json<unknown>;
    bytes: number;
    /** What came of turning to each provider. */
    dealings: Json<unknown>;
    job_id: string | null;
    answer: Json<unknown>;
    queued_at: Date;
    not_before: Date;
  };
  /** Stored before it is submitted. Until it has a `remote_id`, the provider may or may not have it. */
  batch_jobs: {
    id: string;
    plan: Json<unknown>;
    remote_id: string | null;
    submitted_at: Date;
    check_at: Date;
    /** Since when the provider has given no good account of it. */
    unsure_since: Date | null;
  };
  /** Where the answer about a document is, or will be. */
  batch_documents: {
    key: string;
    page_id: string;
    request_id: string;
    position: number;
    /** How many documents the request holds, and this one's part of its cost. */
    company: number;
    share: number;
    /** An outcome has reported this answer and its cost. */
    reported: boolean;
  };
  /** Candidates that were acknowledged with no outcome, to be handled again once a request has its answer. */
  deferred_pages: {
    run_id: string;
    page_id: string;
    waits_on: string;
    candidate: Json<EventOf<"page.candidate">>;
  };
}

export const batchesSchema = [
  `create table batch_requests (
    id text primary key, question jsonb not null, bytes integer not null, dealings jsonb not null, job_id text,
    answer jsonb, queued_at timestamptz not null, not_before timestamptz not null)`,
  "create index batch_requests_of_job on batch_requests (job_id)",
  `create table batch_jobs (
    id text primary key, plan jsonb not null, remote_id text, submitted_at timestamptz not null,
    check_at timestamptz not null, unsure_since timestamptz)`,
  `create table batch_documents (
    key text primary key, page_id text not null, request_id text not null, position integer not null,
    company integer not null, share double precision not null, reported boolean not null)`,
  "create index batch_documents_of_request on batch_documents (request_id)",
  "create index batch_documents_reported on batch_documents (key) where reported",
  `create table deferred_pages (
    run_id text not null, page_id text not null, waits_on text not null, candidate jsonb not null,
    primary key (run_id, page_id))`,
  "create index deferred_pages_of_page on deferred_pages (page_id)",
  "create index deferred_pages_waiting on deferred_pages (waits_on)",
];
