import { mkdir, open } from "node:fs/promises";
import { join } from "node:path";
import { pause } from "@vigie/runtime";
import { type Db, databaseOn, formatVersion, migrate, migrations, openPglite, type Pool } from "@vigie/store";
import { tryLock } from "fs-native-extensions";
import type { Setup } from "../setup/setup.ts";
import { type Host, visitHost } from "./local-socket.ts";

export type EmbeddedStore = { role: "holder"; pool: Pool } | ({ role: "guest" } & Host);

/** Written by the build. */
const EMPTY_STORE = new URL("./empty-store.tar.gz", import.meta.url);
const WAIT_FOR_LOCK_MS = 120_000;

async function upgrade(db: Db, dataDir: string, now: Date, steps: typeof migrations): Promise<void> {
  const version = await formatVersion(db);
  if (version > 0 && version < steps.length) {
    const { saveBackup } = await import("./backup-file.ts");
    await saveBackup(db, join(dataDir, "backups", `format-${version}.jsonl.gz`), now, steps);
  }
  await migrate(db, steps);
}

/**
 * Two processes on one PGlite folder corrupt it. The lock is the kernel's, so it ends with its process and cannot
 * be taken from a live one. A process that finds it taken becomes the holder's guest, or waits for its turn.
 */
export async function openEmbeddedStore({ dataDir, clock }: Setup, steps = migrations): Promise<EmbeddedStore> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const lock = await open(join(dataDir, "lock"), "a", 0o600);
  try {
    for (const since = performance.now(); !tryLock(lock.fd); await pause(50)) {
      const host = await visitHost(dataDir);
      if (host) {
        await lock.close();
        return { role: "guest", ...host };
      }
      if (performance.now() - since > WAIT_FOR_LOCK_MS) {
        throw new Error(`another vigie command has been using ${dataDir} for two minutes; try again once it has ended`);
      }
    }
    const pool = await openPglite(join(dataDir, "store"), EMPTY_STORE);
    await upgrade(databaseOn(pool), dataDir, clock(), steps).catch(async (error: unknown) => {
      await pool.end();
      throw error;
    });
    return { role: "holder", pool: { connect: pool.connect, end: () => pool.end().finally(() => lock.close()) } };
  } catch (error) {
    await lock.close();
    throw error;
  }
}
