import { counted } from "@vigie/contracts";
import type { ProviderState } from "@vigie/llm";
import type { Incident } from "@vigie/store";
import { percent } from "../runs/outcomes.tsx";
import { usdText } from "../ui/format.ts";
import { Ago, AlertText, Badge, Link, type Tone } from "../ui/parts.tsx";

const PROVIDER_TONES: Record<ProviderState["state"], Tone> = {
  ok: "good",
  failing: "warn",
  stopped: "bad",
  unused: "plain",
};

export interface Problem {
  what: string;
  error: string | null;
}

export function Alerts({ incidents, undelivered }: { incidents: Incident[]; undelivered: Problem[] }) {
  return (
    <section class="card padded stack">
      <h2>Open alerts</h2>
      {incidents.length + undelivered.length === 0 && <p class="muted">None.</p>}
      {incidents.map(({ level, message, openedAt, notifiedAt, runId }) => (
        <div class="stack tight">
          <p class="row small muted">
            <Badge tone={level === "critical" ? "bad" : "warn"}>{level}</Badge>
            <span>
              opened <Ago time={openedAt} />
              {!notifiedAt && ", and nobody has been told"}
            </span>
            {runId && <Link to={`/runs/${runId}`}>See the run</Link>}
          </p>
          <AlertText message={message} open={level === "critical"} />
        </div>
      ))}
      {undelivered.map(({ what, error }) => (
        <p class="notice bad">
          <strong>{what} cannot be delivered, and is being retried.</strong> {error}
        </p>
      ))}
    </section>
  );
}

export function Providers({ providers }: { providers: ProviderState[] }) {
  return (
    <section class="card padded stack">
      <h2>Providers</h2>
      {providers.length === 0 && <p class="warn">None is configured, so only calendars and markup can be read.</p>}
      {providers.map(({ name, model, state, lastError, lastSuccessAt, lastWeek }) => (
        <div class="stack tight">
          <p class="row">
            <Badge tone={PROVIDER_TONES[state]}>{state}</Badge>
            <strong>{name}</strong>
            <span class="muted">{model}</span>
          </p>
          <p class="small muted">
            {lastSuccessAt ? "Last answered " : "Has never answered"}
            {lastSuccessAt && <Ago time={lastSuccessAt} />} · {counted(lastWeek.calls, "call")} in 7 days
            {lastWeek.failures > 0 && `, ${lastWeek.failures} failed`}
          </p>
          {lastError && state !== "ok" && (
            <p class={`small ${PROVIDER_TONES[state]}`}>
              {lastError.message} (<Ago time={lastError.at} />)
            </p>
          )}
        </div>
      ))}
    </section>
  );
}

export function Spend({ usd, budgetUsd, unpriced }: { usd: number; budgetUsd?: number; unpriced: string[] }) {
  const used = budgetUsd ? usd / budgetUsd : 1;
  return (
    <section class="card padded stack">
      <h2>Spend this month</h2>
      <p>
        <span class="figure">{usdText(usd)}</span>{" "}
        <span class="muted">
          {budgetUsd === undefined ? "with no budget set" : `of ${usdText(budgetUsd)} (${Math.floor(used * 100)}%)`}
        </span>
      </p>
      {budgetUsd !== undefined && (
        <svg class="bar" aria-hidden="true">
          <rect
            class={used >= 0.9 ? "unread" : used >= 0.75 ? "unreachable" : "created"}
            width={percent(used, 1)}
            height="100%"
          />
        </svg>
      )}
      {unpriced.length > 0 && (
        <p class="small warn">The price of {unpriced.join(", ")} is unknown, so its calls are counted at a guess.</p>
      )}
    </section>
  );
}
