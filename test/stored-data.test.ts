import { createReadStream, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { databaseOn, formatVersion, migrations, readBackup } from "@vigie/store";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { backupLines, saveBackup } from "../cli/src/wiring/backup-file.ts";
import { openEmbeddedStore } from "../cli/src/wiring/embedded-store.ts";
import { connectTo, emptyDatabaseUrl, temporaryFolder, testClock, testStore } from "./support/fixtures.ts";
import { installation } from "./support/installation.ts";
import { serveReleasedSite } from "./support/released-site.ts";
import { addSchools } from "./support/schools.ts";

/** Every row of a backup, in no particular order. */
function rowsIn(path) {
  const slices = gunzipSync(readFileSync(path))
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return slices
    .filter(({ table }) => table)
    .flatMap(({ table, rows }) => rows.map((row) => `${table} ${JSON.stringify(row)}`))
    .sort();
}

test("a backup moves the embedded store to Postgres whole, and the store is backed up before a migration", async () => {
  const vigie = await installation("embedded");
  const addEvent = addSchools(vigie, 3);
  const file = (name) => join(vigie.folder, name);
  await vigie.run();
  await vigie.vigie("approve", (await vigie.vigie("records", "--json")).json[0].id);
  const records = (await vigie.vigie("records", "--json")).json;
  expect((await vigie.vigie("backup", "vigie.yaml")).code).toBe(2);
  expect((await vigie.vigie("backup", "first.gz")).code).toBe(0);

  const later = [...migrations, ["alter table records add column added_later text"]];
  const upgraded = await openEmbeddedStore({ dataDir: file(".vigie"), clock: testClock() }, later);
  expect((await sql`show fsync`.execute(databaseOn(upgraded.pool))).rows).toEqual([{ fsync: "on" }]);
  await upgraded.pool.end();
  expect(rowsIn(file(`.vigie/backups/format-${migrations.length}.jsonl.gz`))).toEqual(rowsIn(file("first.gz")));
  expect(await vigie.vigie("records")).toMatchObject({ code: 2, stderr: expect.stringContaining("newer Vigie") });
  const newer = await testStore();
  await readBackup(newer, backupLines(createReadStream(file("first.gz"))), later);
  expect(await formatVersion(newer)).toBe(later.length);
  expect(await newer.selectFrom("records").select("added_later").execute()).toHaveLength(6);

  vigie.env.DATABASE_URL = await emptyDatabaseUrl();
  expect((await vigie.vigie("restore", "first.gz")).code).toBe(0);
  await vigie.vigie("backup", "second.gz");
  expect(rowsIn(file("second.gz"))).toEqual(rowsIn(file("first.gz")));
  expect((await vigie.vigie("restore", "first.gz")).stderr).toContain("--replace");
  writeFileSync(file("cut.gz"), readFileSync(file("first.gz")).subarray(0, -200));
  expect(await vigie.vigie("restore", "cut.gz", "--replace")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Nothing was changed"),
  });
  expect((await vigie.vigie("records", "--json")).json).toEqual(records);

  addEvent(1);
  expect(await vigie.run()).toMatchObject({
    verdict: "healthy",
    pages: { read: 1, skipped: 2 },
    records: { created: 1 },
  });
});

test.each(["embedded", "postgres"])(
  "what the first release stored opens whole, and is not paid for again (%s)",
  async (mode) => {
    const vigie = await installation(mode);
    const released = (name) => fileURLToPath(new URL(`released/format-1.${name}`, import.meta.url));
    const records = JSON.parse(readFileSync(released("records.json"), "utf8"));
    serveReleasedSite(vigie);
    vigie.setTime("2027-03-03T10:00:00Z");
    expect((await vigie.vigie("restore", released("jsonl.gz"))).code).toBe(0);
    expect(await vigie.run()).toMatchObject({ verdict: "healthy", sentToModel: 0, pages: { skipped: 2 } });
    expect((await vigie.vigie("records", "--json")).json).toMatchObject(records);
    // A new reading finds the stored records, and leaves the decisions on them.
    expect(await vigie.run("--force")).toMatchObject({ pages: { read: 2 }, records: { created: 0, updated: 0 } });
    expect((await vigie.vigie("records", "--json")).json).toMatchObject(records);
  },
);

test("a backup keeps a line separator that was pasted into a text", async () => {
  const [db, path] = [await testStore(), join(temporaryFolder(), "backup.gz")];
  const row = { key: "Bal\u2028folk\u2029", time: new Date(0) };
  await db.insertInto("housekeeping").values(row).execute();
  await saveBackup(db, path, new Date());
  await readBackup(db, backupLines(createReadStream(path)));
  expect(await db.selectFrom("housekeeping").selectAll().execute()).toEqual([row]);
});

test("retention drops old events, snapshots and runs, and keeps records and what current readings need", async () => {
  const vigie = await installation();
  const addEvent = addSchools(vigie, 2);
  vigie.configure({ retention: { days: 3, outcomeDays: 20 }, reread: { afterDays: 7, settledDays: 7 } });
  const first = await vigie.run();
  const db = await connectTo(vigie.env.DATABASE_URL);
  const snapshots = async () =>
    (await sql`select 1 from contents where position('Soir' in body) > 0`.execute(db)).rows.length;
  addEvent(0);
  await vigie.run();
  expect(await snapshots()).toBe(3);

  // Neither page can be fetched now, so only their readings keep their last snapshots.
  vigie.site.pages.clear();
  vigie.setTime("2027-03-12T10:00:00Z");
  await vigie.run();
  expect(await snapshots()).toBe(2);
  expect(await vigie.vigie("replay", first.runId)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("retention.days"),
  });

  vigie.setTime("2027-03-25T10:00:00Z");
  await vigie.run();
  expect((await vigie.vigie("runs", first.runId)).code).toBe(2);
  expect((await vigie.vigie("records", "--json")).json).toHaveLength(5);
});

test("a database that does not exist is a mistake of configuration, with what to do", async () => {
  const vigie = await installation();
  vigie.env.DATABASE_URL = vigie.env.DATABASE_URL.replace(/\/\w+$/, "/absent");
  expect(await vigie.vigie("records")).toMatchObject({ code: 2, stderr: expect.stringMatching(/"absent".*createdb/) });
});
