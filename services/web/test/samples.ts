import { pageRef, runIdAt, sourceSchema } from "@vigie/contracts";
import { taskOf } from "@vigie/records";
import { writeEvent } from "@vigie/scripted";

export const TOKEN = "correct-horse-battery";
export const SCHOOL = "https://swing.example/agenda";

/** A page that lists events, and what a faithful model or parser makes of it. */
export function readingOf(config, now, { url = SCHOOL, events = [], parsed, records, task = "events", ...rest }) {
  const source = config.sources.find((each) => each.url === url) ?? sourceSchema.parse(url);
  const lines = events.map((event) => [writeEvent(event), event.rule && "chaque semaine"].filter(Boolean).join(" "));
  const answers = records ?? events.map((event, at) => ({ evidence: lines[at].split(" : ")[0], ...event }));
  return {
    runId: runIdAt(now, "test"),
    page: pageRef(source.key, url),
    source,
    task: taskOf(config, task),
    timezone: config.timezone,
    fetchedAt: now,
    text: lines.join("\n\n"),
    imageHashes: [],
    found: parsed ? { by: "parser", events: parsed } : { by: "model", records: answers },
    sameInstructions: true,
    acceptBlind: false,
    ...rest,
  };
}

/** The row of a closed, full run. */
export function runRow(time, counts, verdict = "healthy") {
  const at = new Date(time);
  const { created = 0, ...outcomes } = counts;
  const pages = { read: 0, skipped: 0, failed: 0, unread: 0, unreachable: 0, lost: 0, ...outcomes };
  const total = Object.values(pages).reduce((sum, count) => sum + count);
  const [id, costUsd, records] = [runIdAt(at, "cron"), pages.read * 0.004, { created, updated: 0 }];
  const sentToModel = pages.read + pages.failed + pages.unread;
  const summary = { runId: id, verdict, sentToModel, pages: { total, ...pages }, records, alerts: [], costUsd };
  const closed = new Date(at.getTime() + 14_000);
  const times = { opened_at: at, started_at: at, last_event_at: closed, closed_at: closed };
  const tallies = { ...pages, ...records, read_by_model: pages.read, cost_usd: costUsd, pages_expected: total };
  return { id, scope: "full", trigger: "schedule", ...times, ...tallies, verdict, summary, unjudged: false };
}
