import { configSchema, createEvent } from "@vigie/contracts";
import { sql } from "kysely";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connectTo, emptyDatabaseUrl, log } from "../../../test/support/fixtures.ts";
import * as store from "../src/index.ts";

const now = new Date("2027-03-01T10:00:00Z");
const fetched = (runId, pages) =>
  createEvent("source.fetched", { runId, time: now, subject: "s" }, { source: "s", pages, notes: [] });

describe.each(["postgres", "pglite"])("on %s", (kind) => {
  let db = null;
  beforeAll(async () => {
    const pool = kind === "pglite" ? store.openPglite() : store.openPostgres(await emptyDatabaseUrl(), log);
    db = store.databaseOn(await pool);
    await store.migrate(db);
  });
  afterAll(() => db.destroy());

  test("a statement still runs after it failed, after its table changed, and after hundreds of others", async () => {
    const rows = async () => (await sql`select * from changing where id = ${1}`.execute(db)).rows;
    await expect(rows()).rejects.toThrow("does not exist");
    await sql`create table changing as select 1 as id`.execute(db);
    expect(await rows()).toEqual([{ id: 1 }]);
    await sql`alter table changing add column name text`.execute(db);
    expect(await rows()).toEqual([{ id: 1, name: null }]);
    for (let other = 0; other < 500; other++) await sql`select ${sql.lit(other)}`.execute(db);
    expect(await rows()).toEqual([{ id: 1, name: null }]);
    expect((await sql`select 1 from pg_prepared_statements`.execute(db)).rows.length).toBeLessThanOrEqual(200);
  });

  test("a commit may skip the disk only where the store cannot crash without the process, and only that one", async () => {
    const { unsynced } = await db.selectNoFrom(store.UNSYNCED).executeTakeFirst();
    expect(unsynced).toBe(kind === "pglite" ? "off" : "on");
    expect((await sql`show synchronous_commit`.execute(db)).rows).toEqual([{ synchronous_commit: "on" }]);
  });

  test("content comes back byte for byte, and is stored once", async () => {
    const content = store.contentOf(Uint8Array.from({ length: 70_000 }, (_, index) => index % 256));
    await store.putContents(db, [content, content], now);
    await store.putContents(db, [content], new Date("2027-03-02T10:00:00Z"));
    const bodies = await store.getContents(db, [content.hash, "absent"]);
    expect([...bodies.keys()]).toEqual([content.hash]);
    expect(Buffer.compare(bodies.get(content.hash), content.body)).toBe(0);
    const rows = await db.selectFrom("contents").select("used_at").where("hash", "=", content.hash).execute();
    expect(rows).toEqual([{ used_at: new Date("2027-03-02T10:00:00Z") }]);
  });

  test("counts are numbers, and JSON lists stay lists", async () => {
    const { rows } = await sql`select count(*) as n, ${store.json(["a", 1])} as list`.execute(db);
    expect(rows).toEqual([{ n: 1, list: ["a", 1] }]);
  });

  test("characters that Postgres refuses are replaced, and a spelled-out escape is not", async () => {
    const { rows } = await sql`select ${store.json(["a\0b", "\ud83d", "\\u0000", "💃"])} as list`.execute(db);
    expect(rows[0].list).toEqual(["a\ufffdb", "\ufffd", "\\u0000", "💃"]);
  });

  test("the first event stored under a key stands", async () => {
    const entry = (pages) => ({ key: "once", source: "s", event: fetched("r1", pages) });
    expect((await store.storeOnce(db, [entry(1), entry(2)], now)).map((event) => event.pages)).toEqual([1, 1]);
    expect((await store.storeOnce(db, [entry(3)], now))[0].pages).toBe(1);
  });

  test("a transaction that fails leaves nothing, and spares the statements beside it", async () => {
    const put = (target, key) => store.storeOnce(target, [{ key, event: fetched("r2", 1) }], now);
    let beside = null;
    const failing = db.transaction().execute(async (trx) => {
      await put(trx, "rolled-back");
      beside = put(db, "beside");
      await sql`select 1 / 0`.execute(trx);
    });
    const error = await failing.catch((thrown) => thrown);
    await beside;
    expect(error.code).toBe("22012");
    expect(store.isStoreOutage(error)).toBe(false);
    expect([...(await store.storedEvents(db, ["rolled-back", "beside"])).keys()]).toEqual(["beside"]);
  });

  test("a pinned configuration reads back equal, without the places that alerts go to", async () => {
    const config = configSchema.parse({ sources: ["https://a.example/x"], alerts: { webhook: "https://b.example/s" } });
    const pinned = store.pinConfig(config);
    await store.putContents(db, [pinned], now);
    expect((await store.pinnedConfigs(db)(pinned.hash)).config).toEqual({ ...config, alerts: undefined });
  });

  test("a later step is applied once, and an older program then refuses the database", async () => {
    const later = [...store.migrations, ["create table added_later (id text)"]];
    await store.migrate(db, later);
    await store.migrate(db, later);
    await expect(store.migrate(db)).rejects.toThrow(/written by a newer Vigie/);
    expect(await store.formatVersion(db)).toBe(later.length);
  });
});

test("replicas that start together migrate once", async () => {
  const url = await emptyDatabaseUrl();
  const replicas = await Promise.all(Array.from({ length: 6 }, () => connectTo(url)));
  await Promise.all(replicas.map((db) => store.migrate(db)));
  expect((await sql`select version from vigie_format`.execute(replicas[0])).rows).toEqual([
    { version: store.migrations.length },
  ]);
});

test("Postgres is told to end the transaction of a process that has vanished", async () => {
  const { rows } = await sql`show idle_in_transaction_session_timeout`.execute(
    await connectTo(await emptyDatabaseUrl()),
  );
  expect(rows).toEqual([{ idle_in_transaction_session_timeout: "1min" }]);
});
