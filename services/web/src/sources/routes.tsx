import { counted, sourceUrl } from "@vigie/contracts";
import { NO_END } from "@vigie/records";
import { dayOf } from "@vigie/runtime";
import { Hono } from "hono";
import { z } from "zod";
import type { WebContext, WebEnv } from "../context.ts";
import { notFound } from "../errors.tsx";
import { countsText, OUTCOMES, OutcomeBadge, type OutcomeCounts, RunButtons, totalOf } from "../runs/outcomes.tsx";
import { useVisit } from "../ui/document.tsx";
import { shortDay, usdText, withQuery } from "../ui/format.ts";
import { ownerPage } from "../ui/owner-page.tsx";
import { Ago, Badge, Facts, Instant, Link, Outside, Pager, pageNumberSchema, Table } from "../ui/parts.tsx";
import { COST_DAYS, type Described, describeSources, sourceHistory } from "./queries.ts";

const SOURCES_A_PAGE = 100;
const RUNS_A_PAGE = 30;

/** The worst outcome stands for the source. */
function Result({ counts }: { counts?: OutcomeCounts }) {
  const present = OUTCOMES.filter((outcome) => counts && counts[outcome] > 0);
  const shown = present.find((outcome) => outcome !== "read" && outcome !== "skipped") ?? present[0];
  if (!counts || !shown) return <Badge tone="plain">not yet</Badge>;
  return (
    <span class="nowrap">
      <OutcomeBadge outcome={shown} />
      {totalOf(counts) > 1 && <span class="small muted">{` ${counts[shown]} of ${totalOf(counts)}`}</span>}
    </span>
  );
}

function LastSuccess({ source: { state } }: { source: Described }) {
  return state?.lastSuccessAt ? <Ago time={state.lastSuccessAt} /> : <span class="muted">never</span>;
}

/** A page whose last event is past is often one that its owner has abandoned. */
function LastEvent({ source: { lastDay, task } }: { source: Described }) {
  const { now, config } = useVisit();
  if (!lastDay) return <span class="muted">{task === "events" ? "none" : "–"}</span>;
  if (lastDay === NO_END) return <span>ongoing</span>;
  const text = `${shortDay(lastDay)} ${lastDay.slice(0, 4)}`;
  return lastDay < dayOf(now, config.timezone) ? <span class="warn">{text}, past</span> : <span>{text}</span>;
}

const failureText = ({ state }: Described) =>
  state?.lastError && `${state.lastError} (${counted(state.failureStreak, "run")} in a row)`;

async function sourcesPage(c: WebContext) {
  const page = pageNumberSchema.parse(c.req.query("page"));
  const { sources } = c.env.config;
  const shown = await describeSources(c.env, sources.slice((page - 1) * SOURCES_A_PAGE, page * SOURCES_A_PAGE));
  const failingFirst = shown.toSorted((a, b) => (b.state?.failureStreak ?? 0) - (a.state?.failureStreak ?? 0));
  return ownerPage(
    c,
    { title: "Sources", section: "Sources" },
    <>
      <div class="row spread">
        <h1>{counted(sources.length, "source")}</h1>
        <RunButtons />
      </div>
      <div class="card">
        {shown.length === 0 ? (
          <p class="empty">List the pages to read under “sources” in vigie.yaml.</p>
        ) : (
          <Table columns={["Source", "Last run", "Last success", "Last event", `#Cost, ${COST_DAYS} days`]}>
            {failingFirst.map((source) => (
              <tr>
                <th scope="row" class="wide">
                  <Link to={withQuery("/source", { key: source.key })} class="address">
                    {source.key}
                  </Link>
                  {failureText(source) && <p class="small bad">{failureText(source)}</p>}
                </th>
                <td>
                  <Result counts={source.state} />
                </td>
                <td class="nowrap" data-label="Last success">
                  <LastSuccess source={source} />
                </td>
                <td class="nowrap" data-label="Last event">
                  <LastEvent source={source} />
                </td>
                <td class="number" data-label="Cost">
                  {usdText(source.costUsd)}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </div>
      <Pager path="/sources" page={page} more={sources.length > page * SOURCES_A_PAGE} />
    </>,
  );
}

/** The key is a parameter because it holds slashes, which proxies decode in a path. */
async function sourcePage(c: WebContext) {
  const { key, page } = z.object({ key: z.string(), page: pageNumberSchema }).parse(c.req.query());
  const configured = c.env.config.sources.filter((source) => source.key === key);
  const [source] = await describeSources(c.env, configured);
  const history = await sourceHistory(c.env.db, key, RUNS_A_PAGE + 1, (page - 1) * RUNS_A_PAGE);
  if (!source && history.length === 0) throw notFound("source");
  return ownerPage(
    c,
    { title: key, section: "Sources" },
    <>
      <div class="row spread">
        <h1 class="address">{key}</h1>
        {source && <RunButtons source={key} />}
      </div>
      <section class="card padded stack" aria-label="Summary">
        {source ? <Outside url={sourceUrl(source)} /> : <p class="muted">It is not in the configuration.</p>}
        {source && failureText(source) && <p class="notice bad">{failureText(source)}</p>}
        {source && (
          <Facts
            items={{
              "Last run": <Result counts={source.state} />,
              "Last success": <LastSuccess source={source} />,
              "Last event": <LastEvent source={source} />,
              [`Cost, ${COST_DAYS} days`]: usdText(source.costUsd),
              Task: source.task,
              ...(source.gate && { Gate: source.gate }),
            }}
          />
        )}
        <Link to={withQuery("/review", { show: "all", source: key })}>See its records</Link>
      </section>
      {history.length > 0 && (
        <div class="card">
          <Table columns={["Run", "Outcome", "Why", "#New records", "#Cost"]}>
            {history.slice(0, RUNS_A_PAGE).map((run) => (
              <tr>
                <th scope="row" class="nowrap">
                  <Link to={`/runs/${run.runId}`}>
                    <Instant time={run.openedAt} />
                  </Link>
                </th>
                <td>
                  <Result counts={run} />
                </td>
                <td class="wide grow">{totalOf(run) > 1 ? `${countsText(run)}. ${run.reason}` : run.reason}</td>
                <td class="number" data-label="New records">
                  {run.created > 0 && run.created}
                </td>
                <td class="number" data-label="Cost">
                  {run.costUsd > 0 && usdText(run.costUsd)}
                </td>
              </tr>
            ))}
          </Table>
        </div>
      )}
      <Pager path="/source" query={{ key }} page={page} more={history.length > RUNS_A_PAGE} />
    </>,
  );
}

export const sourceRoutes = new Hono<WebEnv>().get("/sources", sourcesPage).get("/source", sourcePage);
