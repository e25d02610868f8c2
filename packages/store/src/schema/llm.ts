import type { ErrorClass } from "@vigie/contracts";
import type { Json } from "../rows.ts";

/** One HTTP request to a provider. */
export interface LlmCall {
  /** Starts with the time in milliseconds, so that it orders the calls of one instant. */
  id: string;
  run_id: string;
  dry_run: boolean;
  time: Date;
  provider: string;
  model: string;
  work: string;
  /** `abandoned`: its replica died before the reply was recorded. */
  result: ErrorClass | "answered" | "abandoned";
  message: string | null;
  /** Earlier calls to this provider for the same request. */
  retries: number;
  latency_ms: number;
  /** Those read from the cache or written to it included. */
  input_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
  output_tokens: number;
  cost_usd: number;
  /** `estimated`: the provider reported no tokens. `unpriced`: counted at the stand-in for an unknown price. */
  cost_basis: "reported" | "estimated" | "unpriced";
  /** Made through a Batch API, at half price. */
  discounted: boolean;
  /** The part of the call, from 0 to 1, that each source answers for. */
  shares: Record<string, number>;
}

/** Sums over a quarter of an hour, the longest period that no time zone's midnight cuts in two. */
interface SpendSums {
  slot: Date;
  calls: number;
  retries: number;
  failures: number;
  input_tokens: number;
  cache_read_tokens: number;
  output_tokens: number;
  latency_ms: number;
  cost_usd: number;
  estimated_usd: number;
  unpriced_usd: number;
}

export interface LlmTables {
  llm_calls: Omit<LlmCall, "shares"> & { shares: Json<LlmCall["shares"]> };
  /** The ledger summed as it is written, so that neither the budget nor a report has to read it. */
  llm_spend: SpendSums & { provider: string; model: string };
  llm_source_spend: SpendSums & { source: string };
  /** Money set aside for calls in flight. `abandoned` is what enters the ledger if nobody settles it in time. */
  llm_reservations: {
    id: string;
    usd: number;
    expires_at: Date;
    abandoned: Json<Omit<LlmCall, "time"> & { time: string }>;
  };
  /** Providers that are not to be asked again in a run. */
  llm_stops: { run_id: string; provider: string; class: ErrorClass; message: string; stopped_at: Date };
  /** The turns last handed out under `requestsPerMinute`, in milliseconds since 1970: `next_ms` is the first free one. */
  llm_turns: { provider: string; first_ms: number; next_ms: number };
}

const sums = `calls double precision not null, retries double precision not null, failures double precision not null,
  input_tokens double precision not null, cache_read_tokens double precision not null,
  output_tokens double precision not null, latency_ms double precision not null, cost_usd double precision not null,
  estimated_usd double precision not null, unpriced_usd double precision not null`;

export const llmSchema = [
  `create table llm_calls (
    id text primary key, run_id text not null, dry_run boolean not null, time timestamptz not null,
    provider text not null, model text not null, work text not null, result text not null, message text,
    retries integer not null, latency_ms integer not null, input_tokens integer not null,
    cache_read_tokens integer not null, cache_write_tokens integer not null, output_tokens integer not null,
    cost_usd double precision not null, cost_basis text not null, discounted boolean not null, shares jsonb not null)`,
  "create index llm_calls_answered on llm_calls (provider, time, id) where result = 'answered'",
  "create index llm_calls_failed on llm_calls (provider, time, id) where result not in ('answered', 'abandoned')",
  "create index llm_calls_unpriced on llm_calls (run_id) where cost_basis = 'unpriced'",
  `create table llm_spend (
    slot timestamptz not null, provider text not null, model text not null, ${sums},
    primary key (slot, provider, model))`,
  `create table llm_source_spend (slot timestamptz not null, source text not null, ${sums}, primary key (slot, source))`,
  `create table llm_reservations (
    id text primary key, usd double precision not null, expires_at timestamptz not null, abandoned jsonb not null)`,
  `create table llm_stops (
    run_id text not null, provider text not null, class text not null, message text not null,
    stopped_at timestamptz not null, primary key (run_id, provider))`,
  `create table llm_turns (
    provider text primary key, first_ms double precision not null, next_ms double precision not null)`,
];
