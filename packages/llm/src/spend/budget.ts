import { grouped } from "@vigie/runtime";
import { anyOf, type LlmCall, lockForTransaction, upsertRows } from "@vigie/store";
import { sql } from "kysely";
import type { LlmDeps } from "../types.ts";
import { settleAbandoned } from "./ledger.ts";
import { monthSpendSql } from "./reports.ts";

export interface Wish {
  monthlyUsd: number;
  timezone: string;
  /** With the whole output cap, and with the least cap that is worth a call. */
  mostUsd: number;
  leastUsd: number;
  /** The part of what is left of the budget that reservations may take, this one included. Default: all. */
  part?: number;
  expiresAt: Date;
  /** Enters the ledger, at the sum reserved, if the reservation expires. */
  abandoned: LlmCall;
}

export type Grant = { kind: "reserved"; usd: number } | { kind: "wait" } | { kind: "refused"; spentUsd: number };

export function decideGrant(
  { monthlyUsd, mostUsd, leastUsd, part = 1 }: Pick<Wish, "monthlyUsd" | "mostUsd" | "leastUsd" | "part">,
  spentUsd: number,
  reservedUsd: number,
): Grant {
  const leftUsd = monthlyUsd - spentUsd;
  if (leftUsd < leastUsd) return { kind: "refused", spentUsd };
  if (leftUsd * part - reservedUsd >= mostUsd) return { kind: "reserved", usd: mostUsd };
  // Calls in flight will cost far less than they reserved. The last money goes to one call at a time.
  return reservedUsd > 0 ? { kind: "wait" } : { kind: "reserved", usd: Math.min(leftUsd, mostUsd) };
}

export interface Budget {
  /** Asking again with the same call id replaces its reservation. Entering the call in the ledger frees it. */
  reserve(wish: Wish): Promise<Grant>;
  /** For a call that was not made. */
  release(callId: string): Promise<unknown>;
}

export function createBudget({ db, clock }: LlmDeps): Budget {
  const reserve = grouped((wishes: readonly Wish[]) =>
    db.transaction().execute(async (trx) => {
      await lockForTransaction(trx, "budget");
      const now = clock();
      // Runs that overlap a change of zone may differ on the month; the zone that has spent most is the safe one.
      const months = [...new Set(wishes.map((wish) => wish.timezone))].map((zone) => monthSpendSql(now, zone));
      const ids = anyOf(wishes.map((wish) => wish.abandoned.id));
      const totals = await trx
        .selectFrom("llm_reservations")
        .select([
          sql<number>`greatest(${sql.join(months)})`.as("spent"),
          sql<number>`coalesce(sum(usd) filter (where expires_at > ${now} and not id = ${ids}), 0)`.as("reserved"),
          sql<boolean | null>`bool_or(expires_at <= ${now})`.as("expired"),
        ])
        .executeTakeFirstOrThrow();
      if (totals.expired) await settleAbandoned(trx, now);
      const rows = [];
      const grants: Grant[] = [];
      for (const wish of wishes) {
        const grant = decideGrant(wish, totals.spent, totals.reserved);
        grants.push(grant);
        if (grant.kind !== "reserved") continue;
        totals.reserved += grant.usd;
        const abandoned = { ...wish.abandoned, cost_usd: grant.usd, time: wish.abandoned.time.toISOString() };
        rows.push({ id: abandoned.id, usd: grant.usd, expires_at: wish.expiresAt, abandoned });
      }
      await upsertRows(trx, "llm_reservations", ["id"], rows);
      return grants;
    }),
  );
  const release = grouped(async (ids: readonly string[]) => {
    await db.deleteFrom("llm_reservations").where("id", "=", anyOf(ids)).execute();
    return ids;
  });
  return { reserve, release };
}
