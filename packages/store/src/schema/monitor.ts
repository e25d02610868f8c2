import type {
  Alert,
  AlertKind,
  Attempt,
  Notice,
  Outcome,
  ReadCause,
  RunRequest,
  RunScope,
  RunSummary,
  Verdict,
} from "@vigie/contracts";
import type { Generated } from "kysely";
import type { Json } from "../rows.ts";

export interface MonitorTables {
  /** Carries its own counts, so that progress and lists need no scan of its pages. */
  runs: {
    id: string;
    /** Null, like `trigger`, until the run's request or start has been seen: events come in any order. */
    scope: RunScope | null;
    trigger: RunRequest["trigger"] | null;
    replay_of: string | null;
    dry_run: boolean;
    /** The time of its earliest event. */
    opened_at: Date;
    started_at: Date | null;
    last_event_at: Date;
    closed_at: Date | null;
    idle_seconds: number | null;
    sources_hash: string | null;
    sources_expected: number | null;
    sources_fetched: number;
    pages_expected: number;
    read: number;
    skipped: number;
    failed: number;
    unread: number;
    unreachable: number;
    lost: number;
    read_by_model: number;
    /** Pages read because their content had changed. */
    changed: number;
    created: number;
    updated: number;
    cost_usd: number;
    saved_usd: number;
    problem: string | null;
    verdict: Verdict | null;
    summary: Json<RunSummary | null>;
    /** How many times it was judged. */
    revision: number;
    /** True while the window is open, and again when a late event calls for another judgement. */
    unjudged: boolean;
  };
  run_sources: { run_id: string; source: string; pages: number; notes: Json<string[]> };
  run_pages: {
    run_id: string;
    page_id: string;
    source: string;
    url: string;
    /** Null while a candidate waits for its outcome. */
    outcome: Outcome | null;
    reason: string;
    notes: Json<string[]>;
    by: "model" | "parser" | null;
    cause: ReadCause | null;
    changes: Json<{ added: string[]; removed: string[] } | null>;
    attempts: Json<Attempt[]>;
    found: number | null;
    created: number;
    updated: number;
    cost_usd: number;
    saved_usd: number;
    snapshot_hash: string | null;
    preview_hash: string | null;
    /** Changes to published events; null once they are in a message. */
    notices: Json<Notice[] | null>;
    /** Stands for a page that was announced, or a source that was expected, and of which nothing was heard. */
    placeholder: boolean;
    time: Date;
  };
  /** Each page as of its latest real run. */
  page_states: {
    page_id: string;
    source: string;
    url: string;
    run_id: string;
    run_at: Date;
    outcome: Outcome;
    /** Runs in a row in which it was neither read nor skipped. */
    failure_streak: number;
    failing_since: Date | null;
    last_success_at: Date | null;
    /** Cleared by a success. */
    last_error: string | null;
  };
  /** At most one of each kind is open. */
  incidents: {
    id: string;
    kind: AlertKind;
    level: Alert["level"];
    message: string;
    /** The sources or providers concerned. */
    subjects: Json<string[]>;
    /** The latest run in which it held, if a run showed it. */
    run_id: string | null;
    opened_at: Date;
    /** The time of the latest evidence for it. Older evidence cannot resolve it. */
    seen_at: Date;
    /** Null while no channel has been told. */
    notified_at: Date | null;
    resolved_at: Date | null;
  };
  /** What is yet to leave, one row a channel. A row is deleted once delivered, and never holds an address. */
  outbox: {
    seq: Generated<number>;
    channel: "email" | "webhook" | "heartbeat" | "bus";
    run_id: string | null;
    payload: Json<unknown>;
    created_at: Date;
    failures: number;
    last_error: string | null;
    /** Null when it is to be tried at once. */
    retry_at: Date | null;
    leased_until: Date | null;
  };
  /** Since when a setting has had its value, when a periodic job last ran under it, or a record was in a notice. */
  monitor_marks: { name: "expected_runs" | "digest" | `notice ${string}`; value: string; time: Date };
}

export const monitorSchema = [
  `create table runs (
    id text primary key, scope text, trigger text, replay_of text, dry_run boolean not null default false,
    opened_at timestamptz not null, started_at timestamptz, last_event_at timestamptz not null, closed_at timestamptz,
    idle_seconds double precision, sources_hash text, sources_expected integer,
    sources_fetched integer not null default 0, pages_expected integer not null default 0,
    read integer not null default 0, skipped integer not null default 0, failed integer not null default 0,
    unread integer not null default 0, unreachable integer not null default 0, lost integer not null default 0,
    read_by_model integer not null default 0, changed integer not null default 0,
    created integer not null default 0, updated integer not null default 0,
    cost_usd double precision not null default 0, saved_usd double precision not null default 0,
    problem text, verdict text, summary jsonb, revision integer not null default 0,
    unjudged boolean not null default true)`,
  "create index runs_by_time on runs (opened_at, id)",
  "create index runs_unjudged on runs (id) where unjudged",
  `create table run_sources (
    run_id text not null, source text not null, pages integer not null, notes jsonb not null,
    primary key (run_id, source))`,
  `create table run_pages (
    run_id text not null, page_id text not null, source text not null, url text not null, outcome text,
    reason text not null default '', notes jsonb not null default '[]', by text, cause text, changes jsonb,
    attempts jsonb not null default '[]', found integer, created integer not null default 0,
    updated integer not null default 0, cost_usd double precision not null default 0,
    saved_usd double precision not null default 0, snapshot_hash text, preview_hash text, notices jsonb,
    placeholder boolean not null default false, time timestamptz not null, primary key (run_id, page_id))`,
  // An index entry is limited to about 2,700 bytes, and an address is not.
  "create index run_pages_in_order on run_pages (run_id, source, left(url, 300), page_id)",
  "create index run_pages_of_source on run_pages (source, time)",
  `create table page_states (
    page_id text primary key, source text not null, url text not null, run_id text not null,
    run_at timestamptz not null, outcome text not null, failure_streak integer not null, failing_since timestamptz,
    last_success_at timestamptz, last_error text)`,
  "create index page_states_of_source on page_states (source)",
  `create table incidents (
    id text primary key, kind text not null, level text not null, message text not null, subjects jsonb not null,
    run_id text, opened_at timestamptz not null, seen_at timestamptz not null, notified_at timestamptz,
    resolved_at timestamptz)`,
  "create unique index incidents_open on incidents (kind) where resolved_at is null",
  `create table outbox (
    seq bigint generated by default as identity primary key, channel text not null, run_id text,
    payload jsonb not null, created_at timestamptz not null, failures integer not null default 0, last_error text,
    retry_at timestamptz, leased_until timestamptz)`,
  "create table monitor_marks (name text primary key, value text not null, time timestamptz not null)",
];
