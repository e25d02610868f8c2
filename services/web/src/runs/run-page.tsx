import { counted, outcomeSchema } from "@vigie/contracts";
import { type Run, runPages } from "@vigie/store";
import { z } from "zod";
import type { WebContext } from "../context.ts";
import { durationText, numberText, usdText, withQuery } from "../ui/format.ts";
import { ownerPage } from "../ui/owner-page.tsx";
import { AlertText, Facts, Instant, Pager, pageNumberSchema, Table, Tabs } from "../ui/parts.tsx";
import { countsText, OUTCOMES, OutcomeBar, VerdictBadge } from "./outcomes.tsx";
import { PageRow } from "./page-row.tsx";
import { findRun } from "./request.ts";

const PAGE_SIZE = 100;
const querySchema = z.object({ outcome: outcomeSchema.optional(), page: pageNumberSchema });

/** "schedule", "command · partial · dry run". */
export function kindText({ trigger, scope, dryRun }: Run): string {
  return [trigger, scope !== "full" && scope, dryRun && "dry run"].filter(Boolean).join(" · ");
}

export function Progress({ run }: { run: Run }) {
  const { pages, pagesExpected, sourcesFetched, sourcesExpected = 0 } = run;
  // A source that has not been fetched yet will give about one page.
  const expected = run.summary ? pages.total : pagesExpected + Math.max(sourcesExpected - sourcesFetched, 0);
  const underWay = run.startedAt
    ? `${sourcesFetched} of ${counted(sourcesExpected, "source")} fetched; so far ${countsText(pages)}`
    : "Waiting for a fetcher to start it";
  return (
    <div class="stack tight">
      <OutcomeBar counts={pages} total={Math.max(expected, pages.total)} />
      <p data-say>{run.summary ? `${counted(pages.total, "page")}: ${countsText(pages)}` : underWay}.</p>
    </div>
  );
}

function Summary({ run }: { run: Run }) {
  return (
    <section class="card padded stack" aria-label="Summary">
      <Progress run={run} />
      {run.problem && <p class="notice bad">{run.problem}</p>}
      {run.summary?.alerts.map(({ level, message }) => (
        <div class={`notice ${level === "critical" ? "bad" : "warn"}`}>
          <AlertText message={message} />
        </div>
      ))}
      <Facts
        items={{
          "Started by": kindText(run),
          Took: run.closedAt ? durationText(run.closedAt.getTime() - run.openedAt.getTime()) : "…",
          "Sent to a model": numberText(run.sentToModel),
          "New records": numberText(run.records.created),
          Revised: numberText(run.records.updated),
          Cost: usdText(run.costUsd),
          "Saved by skipping": usdText(run.savedUsd),
        }}
      />
    </section>
  );
}

export async function runPage(c: WebContext, id: string) {
  const { outcome, page } = querySchema.parse(c.req.query());
  const run = await findRun(c.env, id);
  const frame = { title: `Run ${id}`, section: "Runs", live: !run?.summary } as const;
  if (!run) return ownerPage(c, frame, <h1>The run is about to start…</h1>);

  const pages = await runPages(c.env.db, id, { outcome, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE });
  const tabs = [undefined, ...OUTCOMES.filter((each) => run.pages[each] > 0)].map((each) => ({
    to: withQuery(`/runs/${id}`, { outcome: each }),
    text: `${each ?? "all"} ${numberText(run.pages[each ?? "total"])}`,
    current: each === outcome,
  }));
  return ownerPage(
    c,
    frame,
    <>
      <div class="row">
        <h1>
          Run of <Instant time={run.openedAt} />
        </h1>
        <VerdictBadge run={run} />
        <code class="muted">{id}</code>
      </div>
      <Summary run={run} />
      {run.pages.total > 0 && <Tabs label="Outcomes" tabs={tabs} />}
      {pages.length > 0 && (
        <div class="card">
          <Table columns={["Outcome", "Page", "#Records", "#Cost"]}>
            {pages.map((each) => (
              <PageRow page={each} />
            ))}
          </Table>
        </div>
      )}
      <Pager
        path={`/runs/${id}`}
        query={{ outcome }}
        page={page}
        more={page * PAGE_SIZE < run.pages[outcome ?? "total"]}
      />
    </>,
  );
}
