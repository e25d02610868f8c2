import { randomUUID } from "node:crypto";
import { anyOf, type Db, insertRows, type LlmCall } from "@vigie/store";
import { sql } from "kysely";
import type { Provider } from "../providers/provider.ts";
import type { Question, Share } from "../types.ts";
import { SLOT_MS } from "./calendar.ts";
import { BATCH_RATE, costOf, type Usage } from "./prices.ts";

export interface CallFacts {
  id: string;
  time: Date;
  question: Pick<Question<unknown>, "runId" | "dryRun" | "work" | "shares">;
  provider: Provider;
  result: LlmCall["result"];
  message?: string;
  retries: number;
  latencyMs: number;
  /** Absent when nothing was charged. */
  usage?: Usage;
  /** The usage is a guess, since the provider reported none. */
  estimated?: boolean;
  /** Made through a Batch API. */
  discounted?: boolean;
}

export function newCallId(): string {
  return `${Date.now()}-${randomUUID()}`;
}

function partsBySource(shares: readonly Share[]): Record<string, number> {
  const total = shares.reduce((sum, { weight }) => sum + weight, 0);
  const parts = new Map<string, number>();
  for (const { source, weight } of shares) {
    parts.set(source, (parts.get(source) ?? 0) + (total > 0 ? weight / total : 1 / shares.length));
  }
  return Object.fromEntries(parts);
}

/** A call as the ledger keeps it, priced. */
export function ledgerEntry(facts: CallFacts): LlmCall {
  const { question, provider, usage, discounted = false } = facts;
  return {
    id: facts.id,
    run_id: question.runId,
    dry_run: question.dryRun,
    time: facts.time,
    provider: provider.name,
    model: provider.model,
    work: question.work,
    result: facts.result,
    message: facts.message ?? null,
    retries: facts.retries,
    latency_ms: Math.round(facts.latencyMs),
    input_tokens: usage?.inputTokens ?? 0,
    cache_read_tokens: usage?.cacheReadTokens ?? 0,
    cache_write_tokens: usage?.cacheWriteTokens ?? 0,
    output_tokens: usage?.outputTokens ?? 0,
    cost_usd: usage ? costOf(usage, provider.price) * (discounted ? BATCH_RATE : 1) : 0,
    cost_basis: usage && !provider.price ? "unpriced" : facts.estimated ? "estimated" : "reported",
    discounted,
    shares: partsBySource(question.shares),
  };
}

/** What one call adds to each sum. */
export const SUMS = {
  calls: "1",
  retries: "(retries > 0)::int",
  failures: "(result <> 'answered')::int",
  input_tokens: "input_tokens",
  cache_read_tokens: "cache_read_tokens",
  output_tokens: "output_tokens",
  latency_ms: "latency_ms",
  cost_usd: "cost_usd",
  estimated_usd: "cost_usd * (cost_basis = 'estimated')::int",
  unpriced_usd: "cost_usd * (cost_basis = 'unpriced')::int",
};

/** Rows are locked in the order of their keys, so that replicas do not deadlock. */
function addUp(table: string, keys: string, from: string, part: string) {
  const columns = Object.keys(SUMS);
  return sql.raw(`insert into ${table} as sums (slot, ${keys}, ${columns})
    select date_bin('${SLOT_MS} milliseconds', time, 'epoch') as slot, ${keys},
      ${Object.values(SUMS).map((term) => `sum(${term} * ${part})`)}
    from ${from} group by slot, ${keys} order by slot, ${keys}
    on conflict (slot, ${keys}) do update set ${columns.map((name) => `${name} = sums.${name} + excluded.${name}`)}`);
}

const BY_MODEL = addUp("llm_spend", "provider, model", "fresh", "1");
const BY_SOURCE = addUp(
  "llm_source_spend",
  "source",
  "fresh, jsonb_each(shares) as share(source, part)",
  "part::float8",
);

/**
 * Enters calls, adds them to the sums and frees their reservations. It is one statement, so the budget never sees
 * money as both spent and reserved, or as neither. A call that is already entered is left as it is.
 */
export async function recordCalls(db: Db, calls: readonly LlmCall[]): Promise<void> {
  if (calls.length === 0) return;
  const entered = insertRows(db, "llm_calls", calls)
    .onConflict((conflict) => conflict.doNothing())
    .returningAll();
  await sql`with fresh as (${entered}), by_model as (${BY_MODEL}), by_source as (${BY_SOURCE})
    delete from llm_reservations where id = ${anyOf(calls.map((call) => call.id))}`.execute(db);
}

/** Turns the reservations of replicas that died into estimated spend. */
export async function settleAbandoned(db: Db, now: Date): Promise<void> {
  const rows = await db.selectFrom("llm_reservations").select("abandoned").where("expires_at", "<=", now).execute();
  await recordCalls(
    db,
    rows.map(({ abandoned }) => ({ ...abandoned, time: new Date(abandoned.time) })),
  );
}
