import { counted } from "@vigie/contracts";
import { monthSpend, providerStates } from "@vigie/llm";
import { crawlHealth, listRuns, openIncidents } from "@vigie/store";
import { Hono } from "hono";
import type { Visit, WebContext, WebEnv } from "../context.ts";
import { pushFailure } from "../push/state.ts";
import { countsText, OUTCOMES, RunButtons, stacked, totalOf } from "../runs/outcomes.tsx";
import { Progress } from "../runs/run-page.tsx";
import { ownerPage } from "../ui/owner-page.tsx";
import { Link } from "../ui/parts.tsx";
import { DayChart } from "./day-chart.tsx";
import { type Day, quietStretches, recentDays, type Stretch, silentStretches } from "./days.ts";
import { headline } from "./headline.ts";
import { Alerts, type Problem, Providers, Spend } from "./panels.tsx";

async function undeliveredMessages(visit: Visit): Promise<Problem[]> {
  const failing = await visit.db
    .selectFrom("outbox")
    .distinctOn("channel")
    .select(["channel", "last_error"])
    .where("failures", ">", 0)
    .orderBy("channel")
    .orderBy("seq")
    .execute();
  const push = await pushFailure(visit);
  return [
    ...failing.map(({ channel, last_error }) => ({ what: `A message by ${channel}`, error: last_error })),
    ...(push ? [{ what: "A change for the publish webhook", error: push }] : []),
  ];
}

function Charts({ days, silent }: { days: Day[]; silent: Stretch[] }) {
  const occurring = OUTCOMES.filter((outcome) => days.some((day) => day[outcome] > 0));
  return (
    <div class="columns">
      <DayChart
        title="Pages by outcome"
        columns={days.map((day) => ({
          day: day.day,
          text: totalOf(day) + day.failedRuns === 0 ? "no run" : countsText(day),
          parts: stacked(day).map(({ outcome, ...part }) => ({ kind: outcome, ...part })),
        }))}
        stretches={silent}
        stretchName="with no good run"
        tone="bad"
        legend={
          <p class="legend" aria-hidden="true">
            {occurring.map((outcome) => (
              <span class={outcome}>{outcome}</span>
            ))}
          </p>
        }
      />
      <DayChart
        title="New records"
        columns={days.map(({ day, created }) => ({
          day,
          text: counted(created, "new record"),
          parts: created > 0 ? [{ kind: "created", before: 0, count: created }] : [],
        }))}
        stretches={quietStretches(days)}
        stretchName="with no new record"
        tone="warn"
        legend={
          <p class="legend">
            {counted(
              days.reduce((sum, day) => sum + day.created, 0),
              "record",
            )}{" "}
            in {days.length} days
          </p>
        }
      />
    </div>
  );
}

async function overviewPage(c: WebContext) {
  const { db, config, env, now } = c.env;
  const [health, days, incidents, undelivered, providers, spentUsd, [newest]] = await Promise.all([
    crawlHealth(db, config, now),
    recentDays(db, config.timezone, now),
    openIncidents(db),
    undeliveredMessages(c.env),
    providerStates(db, config, env, now),
    monthSpend(db, now, config.timezone),
    listRuns(db, { limit: 1 }),
  ]);
  const { tone, sentence, detail } = headline(health, now, config.timezone);
  const running = newest?.summary ? undefined : newest;
  const unpriced = providers.filter((provider) => !provider.priceKnown && provider.lastSuccessAt);
  return ownerPage(
    c,
    { title: "Overview", section: "Overview", live: running !== undefined },
    <>
      <section class={`headline ${tone}`}>
        <div class="stack tight">
          <h1>{sentence}</h1>
          <p>
            {detail} {health.lastRun && <Link to={`/runs/${health.lastRun.id}`}>See the last run</Link>}
          </p>
        </div>
        <RunButtons />
      </section>
      {running && (
        <section class="card padded stack tight">
          <h2>
            <Link to={`/runs/${running.id}`}>A run is under way</Link>
          </h2>
          <Progress run={running} />
        </section>
      )}
      <Charts days={days} silent={silentStretches(days, config, health.overdue)} />
      <Alerts incidents={incidents} undelivered={undelivered} />
      <div class="columns">
        <Providers providers={providers} />
        <Spend usd={spentUsd} budgetUsd={config.budget.monthlyUsd} unpriced={unpriced.map(({ model }) => model)} />
      </div>
    </>,
  );
}

export const overviewRoutes = new Hono<WebEnv>().get("/", overviewPage);
