import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createLogger } from "@vigie/runtime";
import { databaseOn, migrate, openPglite, openPostgres } from "@vigie/store";
import { onCleanup } from "./cleanup.ts";
import { createDatabase } from "./servers.ts";

// Everything here is cleaned up when the test that asked for it ends.

export const log = createLogger(process.env.LOG_LEVEL ?? "silent", {});

/** Closes or stops a server, bus or service when the test ends. */
export function disposed(resource) {
  onCleanup(() => (resource.stop ?? resource.close).call(resource));
  return resource;
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "vigie-test-"));
  onCleanup(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** The address of a new, empty database on the Postgres that all tests share. */
export function emptyDatabaseUrl() {
  return createDatabase(process.env.VIGIE_TEST_POSTGRES);
}

export async function connectTo(url) {
  const db = databaseOn(await openPostgres(url, log));
  onCleanup(() => db.destroy());
  return db;
}

/** A migrated, empty store. PGlite takes seconds to create, so it is for tests of what differs between the two. */
export async function testStore(kind = "postgres") {
  const db = kind === "postgres" ? await connectTo(await emptyDatabaseUrl()) : databaseOn(await openPglite());
  if (kind !== "postgres") onCleanup(() => db.destroy());
  await migrate(db);
  return db;
}

/** A clock that stands still until it is told otherwise. */
export function testClock(start = "2027-03-01T10:00:00Z") {
  let now = new Date(start);
  return Object.assign(() => now, {
    set(time) {
      now = new Date(time);
    },
    advance({ days = 0, hours = 0, minutes = 0, seconds = 0 }) {
      now = new Date(now.getTime() + (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000);
    },
  });
}
