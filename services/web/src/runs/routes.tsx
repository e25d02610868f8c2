import { runIdSchema } from "@vigie/contracts";
import { listRuns, type Run } from "@vigie/store";
import { Hono } from "hono";
import type { WebContext, WebEnv } from "../context.ts";
import { numberText, usdText } from "../ui/format.ts";
import { ownerPage } from "../ui/owner-page.tsx";
import { Instant, Link, Table } from "../ui/parts.tsx";
import { countsText, OutcomeBar, RunButtons, VerdictBadge } from "./outcomes.tsx";
import { requestRun } from "./request.ts";
import { kindText, runPage } from "./run-page.tsx";

const PAGE_SIZE = 50;

function RunRow({ run }: { run: Run }) {
  return (
    <tr>
      <th scope="row" class="nowrap">
        <Link to={`/runs/${run.id}`}>
          <Instant time={run.openedAt} />
        </Link>
      </th>
      <td>
        <VerdictBadge run={run} />
      </td>
      <td class="wide">
        <div class="counts">
          <OutcomeBar counts={run.pages} /> {countsText(run.pages)}
        </div>
      </td>
      <td class="muted" data-label="By">
        {kindText(run)}
      </td>
      <td class="number" data-label="New records">
        {numberText(run.records.created)}
      </td>
      <td class="number" data-label="Cost">
        {usdText(run.costUsd)}
      </td>
    </tr>
  );
}

async function runsPage(c: WebContext) {
  const before = runIdSchema.optional().parse(c.req.query("before"));
  const found = await listRuns(c.env.db, { limit: PAGE_SIZE + 1, before });
  const runs = found.slice(0, PAGE_SIZE);
  return ownerPage(
    c,
    { title: "Runs", section: "Runs", live: runs.some((run) => !run.summary) },
    <>
      <div class="row spread">
        <h1>Runs</h1>
        <RunButtons />
      </div>
      <div class="card">
        {runs.length === 0 ? (
          <p class="empty">No run yet.</p>
        ) : (
          <Table columns={["Started", "Verdict", "Pages", "By", "#New records", "#Cost"]}>
            {runs.map((run) => (
              <RunRow run={run} />
            ))}
          </Table>
        )}
      </div>
      {found.length > PAGE_SIZE && (
        <nav class="row pager" aria-label="Pages">
          <Link to={`/runs?before=${runs.at(-1)?.id}`} class="button" rel="next">
            Older runs
          </Link>
        </nav>
      )}
    </>,
  );
}

export const runRoutes = new Hono<WebEnv>()
  .get("/runs", runsPage)
  .get("/runs/:id", (c) => runPage(c, runIdSchema.parse(c.req.param("id"))))
  .post("/runs", async (c) => {
    const form = new URLSearchParams(await c.req.text());
    const id = await requestRun(c.env, { sources: form.getAll("source"), force: form.has("force") });
    return c.redirect(`${c.env.base}/runs/${id}`, 303);
  });
