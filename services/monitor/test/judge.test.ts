import { configSchema } from "@vigie/contracts";
import { nextDeadline } from "@vigie/store";
import { describe, expect, test } from "vitest";
import { decideIncidents } from "../src/incidents/decide.ts";
import { judgeRun } from "../src/judge/judge-run.ts";
import { recoveriesOf } from "../src/judge/recovery.ts";

/** One source a page, unless `sources` is given. `parsed` pages are read with no model. */
function evidence({ parsed = 0, scope = "full", problem, ...given }) {
  const { read = 0, skipped = 0, failed = 0, unread = 0, unreachable = 0, lost = 0, ...rest } = given;
  const counts = { read: read + parsed, skipped, failed, unread, unreachable, lost };
  const outcomes = Object.entries(counts).flatMap(([outcome, count]) => Array(count).fill(outcome));
  const tally = (outcome) => ({
    total: 1,
    good: Number(outcome === "read" || outcome === "skipped"),
    unreachable: Number(outcome === "unreachable"),
    lost: Number(outcome === "lost"),
  });
  const pages = { total: outcomes.length, ...counts };
  const run = { id: "r", scope, problem, startedAt: new Date(0), pages, sentToModel: read + failed + unread };
  const sources = new Map(outcomes.map((outcome, index) => [`s${index}`, tally(outcome)]));
  return { run: { ...run, sourcesFetched: 0 }, sources, attempts: [], problems: [], stuck: [], ...rest };
}

const tried = (provider, result, calls = 1) => ({ provider, result, calls, pages: 1, message: result });
const carried = (...attempts) => ({ read: 2, attempts: [...attempts, tried("fallback", "answered")] });
const spent = (spentUsd, more) => ({ read: 1, budget: { spentUsd, monthlyUsd: 20 }, ...more });
const harvest = (hasCurrentRecord, barrenDays) => ({ read: 5, harvest: { sources: 5, hasCurrentRecord, barrenDays } });
const oneBigSource = new Map([
  ["big", { total: 8, good: 8, unreachable: 0 }],
  ["a", { total: 1, good: 0, unreachable: 1 }],
  ["b", { total: 1, good: 0, unreachable: 1 }],
]);

describe("a run's verdict", () => {
  test.each([
    ["every page read or skipped", { read: 3, skipped: 39 }, "healthy"],
    ["21 unread of 42", { read: 21, unread: 21 }, "degraded"],
    ["22 unread of 42", { read: 20, unread: 22 }, "failed", "model_unavailable"],
    ["one unread of one, among skipped pages", { skipped: 41, unread: 1 }, "failed", "model_unavailable"],
    ["pages read by a parser, which hide nothing", { parsed: 9, unread: 1 }, "failed", "model_unavailable"],
    ["failed pages, which are not unread", { read: 1, failed: 2, unread: 2 }, "degraded"],
    ["two unusable answers of two", { skipped: 1, failed: 2 }, "degraded"],
    ["three unusable answers of six", { read: 3, failed: 3 }, "degraded"],
    ["three unusable answers of five", { read: 2, failed: 3 }, "failed", "answers_unusable"],
    ["half of the pages unreachable", { read: 2, unreachable: 2 }, "degraded"],
    ["most pages unreachable", { read: 2, unreachable: 3 }, "failed", "fetch_failing"],
    ["most sources unreachable", { read: 8, unreachable: 2, sources: oneBigSource }, "failed", "fetch_failing"],
    ["one lost page", { read: 41, lost: 1 }, "failed", "run_incomplete"],
    ["nothing read, under every ratio", { failed: 1, unread: 1, unreachable: 2 }, "failed", "nothing_read"],
    ["no page at all", {}, "failed", "nothing_read"],
    ["a replay with nothing to redo", { scope: "replay" }, "healthy"],
    ["a replay that could not be planned", { scope: "replay", problem: "no such run" }, "failed", "nothing_read"],
    ["a provider that answered nothing", carried(tried("main", "transient")), "degraded", "provider_down"],
    ["a provider that failed at times", carried(tried("main", "transient"), tried("main", "answered")), "healthy"],
    ["credit gone midway", carried(tried("main", "answered"), tried("main", "quota")), "degraded", "provider_down"],
    ["a provider that was passed over", carried(tried("main", "passed_over", 0)), "healthy"],
    ["a provider held back by its own pace", carried(tried("main", "rate_limit", 0)), "healthy"],
    ["no current record", harvest(false, 0), "degraded", "nothing_found"],
    ["nine days of changes to no effect", harvest(true, 9), "healthy"],
    ["ten days of changes to no effect", harvest(true, 10), "degraded", "nothing_found"],
  ])("with %s", (_name, given, verdict, ...kinds) => {
    const judged = judgeRun(evidence(given));
    expect([judged.verdict, ...judged.findings.map(({ kind }) => kind)]).toEqual([verdict, ...kinds]);
  });

  test.each([
    [spent(14.99), undefined],
    [spent(15), "warning"],
    [spent(17.99), "warning"],
    [spent(18), "critical"],
    [spent(1, { attempts: [tried("main", "budget", 0)] }), "critical"],
  ])("warns at 75%% of the budget, and is critical at 90%% or once it stops pages (%#)", (given, level) => {
    expect(judgeRun(evidence(given)).findings.find(({ kind }) => kind === "budget")?.level).toBe(level);
  });
});

describe("evidence of recovery", () => {
  test.each([
    ["model_unavailable", undefined, { skipped: 42 }, false],
    ["model_unavailable", undefined, { parsed: 3 }, false],
    ["model_unavailable", undefined, { read: 1, scope: "replay" }, true],
    ["answers_unusable", undefined, { skipped: 9, failed: 2 }, false],
    ["answers_unusable", undefined, { read: 3 }, true],
    ["fetch_failing", "s0", { read: 1, scope: "replay" }, false],
    ["fetch_failing", "other", { read: 1, scope: "partial" }, false],
    ["fetch_failing", "s0", { read: 1, scope: "partial" }, true],
    ["fetch_failing", "s0", { lost: 3 }, false],
    ["run_incomplete", "s0", { unreachable: 2 }, false],
    ["run_incomplete", "other", { read: 1, scope: "partial" }, false],
    ["run_incomplete", "other", { skipped: 1 }, true],
    ["run_missing", undefined, { read: 1, scope: "partial" }, false],
    ["run_missing", undefined, { unread: 1 }, true],
    ["provider_down", "main", { skipped: 3, providers: ["main"] }, false],
    ["provider_down", "main", { skipped: 3, providers: ["other"] }, true],
    ["provider_down", "main", { read: 1, attempts: [tried("main", "answered")] }, true],
    ["source_stuck", "other", { read: 1, scope: "partial" }, false],
    ["source_stuck", "removed", { read: 1 }, true],
    ["source_stuck", "s0", { read: 1, stuck: [{ source: "s0" }] }, false],
    ["nothing_found", undefined, { read: 1, unreachable: 5 }, false],
    ["config_invalid", undefined, { read: 1 }, false],
  ])("%s of %s after %j: %s", (kind, subject, given, cleared) => {
    expect(recoveriesOf(evidence(given))(kind, subject)).toBe(cleared);
  });
});

describe("an incident", () => {
  const hours = (count) => new Date(count * 3_600_000);
  const incident = {
    kind: "source_stuck",
    level: "warning",
    subjects: ["a"],
    notified_at: hours(0),
    seen_at: hours(0),
  };
  const tell = (finding, now) => {
    const observation = { findings: [{ ...incident, ...finding }], clears: () => false, time: now };
    return decideIncidents([incident], observation, now).holding[0].tell;
  };

  test("is told again after 20 hours, or at once when it worsens or spreads", () => {
    expect(tell({}, hours(19.99))).toBe(undefined);
    expect(tell({}, hours(20))).toBe("reminder");
    expect(tell({ level: "critical" }, hours(1))).toBe("news");
    expect(tell({ subjects: ["a", "b"] }, hours(1))).toBe("news");
  });

  test("stays open until each of its subjects has recovered", () => {
    const observation = { findings: [], clears: (_kind, subject) => subject === "a", time: hours(1) };
    const decision = decideIncidents([{ ...incident, subjects: ["a", "b"] }], observation, hours(1));
    expect(decision).toMatchObject({ resolved: [], narrowed: [{ subjects: ["b"] }] });
  });

  test("is not resolved by a late word from an older run", () => {
    const observation = { findings: [], clears: () => true, time: hours(-1), runId: "older" };
    expect(decideIncidents([{ ...incident, run_id: "newer" }], observation, hours(1)).resolved).toEqual([]);
  });
});

test.each([
  [{ schedule: "0 11 * * *" }, "2027-03-27T10:00:01Z", "2027-03-28T10:00:00Z"],
  [{ schedule: "0 11 * * 1-5" }, "2027-03-05T10:00:01Z", "2027-03-08T11:00:00Z"],
  [{ schedule: "0 * * * *" }, "2027-03-01T10:00:00Z", "2027-03-01T11:15:00Z"],
  [{ alerts: { expectRunEveryHours: 24 } }, "2027-03-01T10:00:00Z", "2027-03-02T11:00:00Z"],
  [{ schedule: "0 11 * * *", alerts: { expectRunEveryHours: 2 } }, "2027-03-01T10:00:00Z", "2027-03-01T12:30:00Z"],
])("under %j, the run after %s is missing from %s", (settings, since, lateAt) => {
  const config = configSchema.parse({ timezone: "Europe/Zurich", ...settings });
  expect(nextDeadline(config, new Date(since)).lateAt).toEqual(new Date(lateAt));
});
