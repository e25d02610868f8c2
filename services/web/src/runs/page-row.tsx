import { type Attempt, counted, keyOfUrl } from "@vigie/contracts";
import type { RunPage } from "@vigie/store";
import { durationText, usdText, withQuery } from "../ui/format.ts";
import { Link, Outside } from "../ui/parts.tsx";
import { OutcomeBadge } from "./outcomes.tsx";

function AttemptLine({ attempt, reason }: { attempt: Attempt; reason: string }) {
  const { provider, model, result, message, calls, latencyMs } = attempt;
  return (
    <li>
      {provider} ({model}): <span class={result === "answered" ? "good" : "bad"}>{result.replace("_", " ")}</span>
      {calls > 0 && `, ${counted(calls, "call")} in ${durationText(latencyMs)}`}
      {message && !reason.includes(message) && ` · ${message}`}
    </li>
  );
}

export function PageRow({ page }: { page: RunPage }) {
  const { added = [], removed = [] } = page.changes ?? {};
  const revised = [page.created > 0 && `${page.created} new`, page.updated > 0 && `${page.updated} revised`];
  return (
    <tr>
      <td>
        <OutcomeBadge outcome={page.outcome} />
      </td>
      <td class="wide grow">
        <div class="stack tight">
          <p>
            <Link to={withQuery("/source", { key: page.source })} class="address strong">
              {page.source}
            </Link>{" "}
            {keyOfUrl(page.url) !== page.source ? (
              <span class="small">
                <Outside url={page.url} />
              </span>
            ) : (
              <Outside url={page.url}>
                <span class="unseen">Open {page.source}</span>
                <span aria-hidden="true">↗</span>
              </Outside>
            )}
          </p>
          <p class="small">{page.reason}</p>
          {page.notes.map((note) => (
            <p class="small warn">{note}</p>
          ))}
          {added.length + removed.length > 0 && (
            <ul class="changes small" aria-label="What changed">
              {removed.map((line) => (
                <li>
                  <del>− {line}</del>
                </li>
              ))}
              {added.map((line) => (
                <li>
                  <ins>+ {line}</ins>
                </li>
              ))}
            </ul>
          )}
          {page.attempts.length > 0 && (
            <ol class="small muted" aria-label="Attempts">
              {page.attempts.map((attempt) => (
                <AttemptLine attempt={attempt} reason={page.reason} />
              ))}
            </ol>
          )}
        </div>
      </td>
      <td class="number" data-label="Records">
        {page.found !== null && [`${page.found}`, ...revised].filter(Boolean).join(" · ")}
      </td>
      <td class="number" data-label="Cost">
        {page.costUsd > 0 && usdText(page.costUsd)}
      </td>
    </tr>
  );
}
