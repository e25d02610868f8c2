import type { ErrorClass } from "@vigie/contracts";
import { DAY_MS, type Env } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { sql } from "kysely";
import { spendBy } from "../spend/reports.ts";
import type { LlmSettings } from "../types.ts";
import { missingKey, providersOf } from "./provider.ts";

export interface ProviderState {
  name: string;
  model: string;
  /** By its latest call. `stopped`: no credit, a refused or missing key, or a wrong setting; a person must act. */
  state: "ok" | "failing" | "stopped" | "unused";
  /** It may be older than the last success. A missing key is reported here too, as of now. */
  lastError?: { class: ErrorClass; message: string; at: Date };
  lastSuccessAt?: Date;
  lastWeek: { calls: number; failures: number };
  priceKnown: boolean;
}

const STATE_AFTER: Record<ErrorClass, ProviderState["state"]> = {
  transient: "failing",
  rate_limit: "failing",
  page_rejected: "failing",
  unusable: "failing",
  quota: "stopped",
  auth: "stopped",
  misconfigured: "stopped",
};

/** Each condition is that of an index, word for word. */
function latestCall(db: Db, provider: string, kind: "answered" | "failed") {
  return db
    .selectFrom("llm_calls")
    .select(["id", "time", "result", "message"])
    .where("provider", "=", provider)
    .where(
      kind === "answered" ? sql<boolean>`result = 'answered'` : sql<boolean>`result not in ('answered', 'abandoned')`,
    )
    .orderBy("time", "desc")
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
}

/** The health of each provider of the chain, in order, from the ledger. It makes no call. */
export async function providerStates(db: Db, settings: LlmSettings, env: Env, now: Date): Promise<ProviderState[]> {
  const from = new Date(now.getTime() - 7 * DAY_MS);
  const week = await spendBy(db, { by: "model", from, to: new Date(now.getTime() + 1), timezone: settings.timezone });
  const states: ProviderState[] = [];
  for (const provider of providersOf(settings, env)) {
    const { name, model } = provider;
    const [success, failure] = [await latestCall(db, name, "answered"), await latestCall(db, name, "failed")];
    const noKey = missingKey(provider, env);
    const lastError = noKey
      ? { class: "auth" as const, message: noKey, at: now }
      : failure && { class: failure.result as ErrorClass, message: failure.message ?? "", at: failure.time };
    const recovered = success && failure && (+success.time - +failure.time || success.id.localeCompare(failure.id)) > 0;
    const { calls = 0, failures = 0 } = week.find((spend) => spend.provider === name && spend.key === model) ?? {};
    states.push({
      name,
      model,
      state: lastError && (noKey || !recovered) ? STATE_AFTER[lastError.class] : success ? "ok" : "unused",
      lastError,
      lastSuccessAt: success?.time,
      lastWeek: { calls, failures },
      priceKnown: provider.price !== undefined,
    });
  }
  return states;
}
