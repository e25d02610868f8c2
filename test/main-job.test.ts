import { rmSync } from "node:fs";
import { outOfCredit, readsEvents } from "@vigie/scripted";
import { sql } from "kysely";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { connectTo } from "./support/fixtures.ts";
import { agendaPage, installation } from "./support/installation.ts";
import { addSchools, schoolOf, schoolsSent } from "./support/schools.ts";

const all = (count) => Array.from({ length: count }, (_, index) => index);
const kinds = (report) => report.alerts.map(({ kind }) => kind);
const poster = async (background) => ({
  type: "image/png",
  body: await sharp({
    create: {
      width: 600,
      height: 800,
      channels: 3,
      background,
      noise: { type: "gaussian", mean: background, sigma: 20 },
    },
  })
    .png()
    .toBuffer(),
});

/** Commands reach the embedded store through a running server here, which spares each of them opening it. */
async function started(mode, prepare) {
  const vigie = await installation(mode);
  const prepared = await prepare(vigie);
  await (mode === "embedded" ? vigie.start("serve") : vigie.startServices());
  return [vigie, prepared];
}

describe.each(["embedded", "services"])("%s", (mode) => {
  test("pays only for pages that changed, and on the seventh day for all", async () => {
    const [vigie, addEvent] = await started(mode, (vigie) => addSchools(vigie, 42));
    const first = await vigie.run();
    expect(first).toMatchObject({
      code: 0,
      verdict: "healthy",
      sentToModel: 42,
      pages: { total: 42, read: 42 },
      records: { created: 84 },
    });
    expect(schoolsSent(vigie)).toEqual(all(42));

    vigie.setTime("2027-03-02T10:00:00Z");
    addEvent(3, 17, 40);
    expect(await vigie.run()).toMatchObject({
      sentToModel: 3,
      pages: { read: 3, skipped: 39 },
      records: { created: 3, updated: 0 },
    });
    expect(schoolsSent(vigie)).toEqual([3, 17, 40]);

    vigie.setTime("2027-03-07T22:55:00Z");
    expect(await vigie.run()).toMatchObject({ verdict: "healthy", sentToModel: 0, pages: { skipped: 42 } });
    // Five past midnight in Zurich, and so the next Monday, though less than seven times 24 hours later.
    vigie.setTime("2027-03-07T23:05:00Z");
    expect(await vigie.run()).toMatchObject({ pages: { read: 42 }, records: { created: 0, updated: 0 } });
    expect(vigie.model.requests[0].prompt).toContain("Monday 2027-03-08");
    expect(schoolsSent(vigie)).toEqual(all(42));

    const records = (await vigie.vigie("records", "--json")).json;
    expect(records).toHaveLength(87);
    expect(records.filter(({ status, flags }) => status !== "pending" || flags.length > 0)).toEqual([]);
    expect(vigie.mailbox.mails).toEqual([]);
  });

  test("reads a page again when its prompt, gate or image changes", async () => {
    const [vigie] = await started(mode, async (vigie) => {
      addSchools(vigie, 3);
      vigie.site.pages.set("/2", `${agendaPage("École 2", [])}<img src="/poster.png" alt="Affiche">`);
      vigie.site.pages.set("/poster.png", await poster(60));
    });
    const sentByRun = async () => (await vigie.run()) && schoolsSent(vigie);
    expect(await sentByRun()).toEqual([0, 1, 2]);

    vigie.site.pages.set("/poster.png", await poster(190));
    await vigie.run();
    expect(vigie.model.requests.map(({ images }) => images)).toEqual([1]);
    expect(schoolsSent(vigie)).toEqual([2]);

    vigie.configure({
      sources: vigie.config.sources.with(1, { ...vigie.config.sources[1], gate: "only swing dances" }),
    });
    await vigie.run();
    expect(vigie.model.requests[0].prompt).toContain("only swing dances");
    expect(schoolsSent(vigie)).toEqual([1]);

    vigie.configure({ tasks: { events: { instructions: "Prefer the French title." } } });
    expect(await sentByRun()).toEqual([0, 1, 2]);
  });

  test("with no credit it fails, mails once, and afterwards reads every page that it missed", async () => {
    const [vigie, addEvent] = await started(mode, (vigie) => {
      vigie.env.FALLBACK_KEY = "dummy-fallback-key";
      const fallback = {
        name: "fallback",
        api: "openai",
        model: "gpt-6-luna",
        baseUrl: `${vigie.model.url}/v1`,
        apiKeyEnv: "FALLBACK_KEY",
      };
      vigie.configure({ providers: [vigie.provider, fallback] });
      return addSchools(vigie, 42);
    });
    await vigie.run();
    addEvent(3, 17, 40);
    vigie.model.script = outOfCredit;
    vigie.setTime("2027-03-02T10:00:00Z");

    const dry = await vigie.run("--dry-run");
    expect([dry.code, kinds(dry), vigie.mailbox.mails]).toEqual([1, ["model_unavailable"], []]);

    const outage = await vigie.run();
    expect(outage).toMatchObject({
      code: 1,
      verdict: "failed",
      sentToModel: 3,
      pages: { unread: 3, skipped: 39, read: 0 },
    });
    expect(outage.results.find(({ outcome }) => outcome === "unread").reason).toMatch(
      /credit balance is too low.*exceeded your current quota/s,
    );
    expect(vigie.mailbox.mails).toHaveLength(1);
    expect(vigie.mailbox.mails[0].text).toMatch(/0 of (the )?3/);
    for (const words of ["credit balance is too low", "exceeded your current quota"])
      expect(vigie.mailbox.mails[0].text).toContain(words);

    expect(await vigie.run()).toMatchObject({ code: 1, pages: { unread: 3 } });
    expect(vigie.mailbox.mails).toHaveLength(1);

    vigie.model.script = readsEvents;
    vigie.takeSent();
    expect(await vigie.run()).toMatchObject({
      code: 0,
      verdict: "healthy",
      pages: { read: 3, skipped: 39 },
      records: { created: 3 },
    });
    expect(schoolsSent(vigie)).toEqual([3, 17, 40]);
  });

  test("21 unread of 42 is no outage, and 22 is", async () => {
    // With all 42 requests in flight before any is answered, the model decides each page's fate.
    const [vigie] = await started(mode, (vigie) => {
      vigie.configure({ providers: [{ ...vigie.provider, concurrency: 42 }] });
      addSchools(vigie, 42);
    });
    async function runWithUnread(count) {
      vigie.takeSent();
      vigie.model.script = async (request) => {
        await expect.poll(() => vigie.model.requests.length).toBe(42);
        return schoolOf(request.documents[0]) < count ? outOfCredit(request) : readsEvents(request);
      };
      return vigie.run("--force");
    }
    const half = await runWithUnread(21);
    expect(half).toMatchObject({ code: 0, verdict: "degraded", sentToModel: 42, pages: { unread: 21, read: 21 } });
    expect([kinds(half), vigie.mailbox.mails]).toEqual([[], []]);
    const more = await runWithUnread(22);
    expect(more).toMatchObject({ code: 1, verdict: "failed", pages: { unread: 22, read: 20 } });
    expect(kinds(more)).toEqual(["model_unavailable"]);
  });

  test("tells nothing found from not read, and remembers only what was read", async () => {
    const [vigie] = await started(mode, (vigie) => {
      addSchools(vigie, 5);
      vigie.site.pages.set("/1", agendaPage("École 1", []));
      vigie.site.pages.delete("/4");
    });
    vigie.model.script = (request) =>
      schoolOf(request.documents[0]) === 2 ? { text: "I found two events." } : readsEvents(request);
    const { code, stdout } = await vigie.vigie("run");
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /degraded, 5 pages\n +2 +read, with records\n +1 +read, nothing found\n.*\n +2 +not read \(1 failed, 1 unreachable\)/,
    );

    const [{ runId }] = (await vigie.vigie("runs", "--json")).json;
    const { results } = (await vigie.vigie("runs", runId, "--json")).json;
    expect(results.map(({ outcome }) => outcome)).toEqual(["read", "read", "failed", "read", "unreachable"]);
    vigie.model.script = readsEvents;
    vigie.takeSent();
    await vigie.run();
    expect(schoolsSent(vigie)).toEqual([2]);
  });
});

test.each(["postgres", "services"])(
  "on %s, a save that fails midway leaves no record or fingerprint, and spares other pages",
  async (mode) => {
    const vigie = await installation(mode);
    addSchools(vigie, 6);
    await vigie.startServices();
    await vigie.vigie("runs");
    const db = await connectTo(vigie.env.DATABASE_URL);
    await sql`alter table readings add constraint refuses check (source <> 'school-4')`.execute(db);

    const report = await vigie.run();
    expect(report).toMatchObject({ pages: { read: 5, failed: 1 }, records: { created: 10 } });
    expect(report.results[4].reason).toMatch(/^Saving failed/);
    expect((await vigie.vigie("records", "--json")).json.filter(({ source }) => source === "school-4")).toEqual([]);

    await sql`alter table readings drop constraint refuses`.execute(db);
    vigie.takeSent();
    expect(await vigie.run()).toMatchObject({ pages: { read: 1, skipped: 5 }, records: { created: 2 } });
    expect(schoolsSent(vigie)).toEqual([4]);
  },
);

test("with no file and no server, reads an address given on the command line; a dry run saves nothing", async () => {
  const vigie = await installation("embedded");
  addSchools(vigie, 1);
  rmSync(`${vigie.folder}/vigie.yaml`);
  vigie.env.ANTHROPIC_BASE_URL = vigie.model.url;
  const url = `${vigie.site.url}/0`;
  const refused = await vigie.run(url);
  expect([refused.code, refused.results[0].reason, vigie.site.hits]).toEqual([
    1,
    expect.stringContaining("allowPrivate"),
    [],
  ]);

  vigie.env.VIGIE_ALLOW_PRIVATE = "127.0.0.1";
  expect((await vigie.vigie("run", url, "--dry-run")).stdout).toContain("+ 2027-06-01T20:30  Soirée 1 de l'école 0");
  // Two commands at once: one holds the store, and the other is its guest.
  const reports = await Promise.all([vigie.run(url), vigie.run(url)]);
  expect(reports.map(({ results }) => results[0].outcome).sort()).toEqual(["read", "skipped"]);
  expect(reports.map(({ records }) => records.created).sort()).toEqual([0, 2]);
});
