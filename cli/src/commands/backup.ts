import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { counted, UsageError } from "@vigie/contracts";
import { type Db, readBackup } from "@vigie/store";
import { sql } from "kysely";
import type { Action } from "../program/action.ts";
import { loadSetup } from "../setup/setup.ts";
import { print, printError } from "../terminal/output.ts";
import { backupLines, saveBackup, streamBackup } from "../wiring/backup-file.ts";
import { openStore, withStore } from "../wiring/store.ts";

const stamp = (now: Date) => now.toISOString().slice(0, 19).replace(/:/g, "");

async function isBackup(path: string): Promise<boolean> {
  const input = createReadStream(path);
  const first = await Promise.allSettled([backupLines(input).next()]);
  input.destroy();
  return first.some((line) => line.status === "fulfilled" && String(line.value.value).startsWith('{"vigie":"backup"'));
}

export const backup: Action<object> = async ([given], options) => {
  const setup = await loadSetup(options);
  const now = setup.clock();
  const path = given ?? `vigie-${stamp(now)}.jsonl.gz`;
  // From the wrong folder, an empty store would be created and backed up, perhaps over a good backup.
  if (setup.deployment.kind === "embedded" && !existsSync(setup.dataDir)) {
    throw new UsageError(`There is nothing to back up: ${setup.dataDir} does not exist. Is this the right folder?`);
  }
  if (path !== "-" && existsSync(path) && !(await isBackup(path))) {
    throw new UsageError(`${path} exists and is not a Vigie backup; give another file name.`);
  }
  const rows = await withStore(setup, (db) =>
    path === "-" ? streamBackup(db, process.stdout, now) : saveBackup(db, path, now),
  );
  if (path === "-") printError(`Backed up ${counted(rows, "row")}.`);
  else print(`Backed up ${counted(rows, "row")} to ${path}. vigie.yaml and .env are not in it.`);
  return 0;
};

async function holdsData(db: Db): Promise<boolean> {
  const { rows } = await sql`select 1 where exists (select from runs) or exists (select from records)`.execute(db);
  return rows.length > 0;
}

async function isInUse(db: Db): Promise<boolean> {
  const { rows } = await sql`select 1 from pg_stat_activity
    where datname = current_database() and application_name = 'vigie' and pid <> pg_backend_pid()`.execute(db);
  return rows.length > 0;
}

export const restore: Action<{ replace?: boolean }> = async ([path = ""], options) => {
  if (path !== "-" && !existsSync(path)) throw new UsageError(`${path} does not exist`);
  const setup = await loadSetup(options);
  const { db, role, pool } = await openStore(setup);
  try {
    if (role === "guest" || (await isInUse(db)))
      throw new UsageError("Vigie is at work on this store. Stop it, then restore.");
    if (await holdsData(db)) {
      if (!options.replace)
        throw new UsageError("This store holds runs or records. Add --replace to put the backup in their place.");
      const safety = join(setup.dataDir, "backups", `before-restore-${stamp(setup.clock())}.jsonl.gz`);
      await saveBackup(db, safety, setup.clock());
      print(`What the store held is saved in ${safety}.`);
    }
    const { time, rows } = await readBackup(db, backupLines(path === "-" ? process.stdin : createReadStream(path)));
    print(`Restored ${counted(rows, "row")} from the backup of ${time}.`);
    return 0;
  } finally {
    await pool.end();
  }
};
