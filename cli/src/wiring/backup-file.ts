import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { UsageError } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { type Db, migrations, writeBackup } from "@vigie/store";

export async function streamBackup(db: Db, output: Writable, now: Date, steps = migrations): Promise<number> {
  const gzip = createGzip({ level: 3 });
  const write = async (line: string) => {
    if (gzip.errored) throw gzip.errored;
    if (!gzip.write(`${line}\n`)) await once(gzip, "drain");
  };
  const written = writeBackup(db, now, write, steps).finally(() => gzip.end());
  const piped = pipeline(gzip, output);
  await Promise.allSettled([written, piped]);
  await piped;
  return written;
}

/** Written aside and then renamed, so that a backup that fails does not take the place of a good one. */
export async function saveBackup(db: Db, path: string, now: Date, steps = migrations): Promise<number> {
  const aside = `${path}.${process.pid}.part`;
  await mkdir(dirname(path), { recursive: true });
  try {
    const rows = await streamBackup(db, createWriteStream(aside, { mode: 0o600, flush: true }), now, steps);
    await rename(aside, path);
    return rows;
  } finally {
    await rm(aside, { force: true });
  }
}

export async function* backupLines(input: Readable): AsyncGenerator<string> {
  const gunzip = createGunzip();
  input.on("error", (error) => gunzip.destroy(error)).pipe(gunzip);
  try {
    yield* createInterface({ input: gunzip });
  } catch (error) {
    throw new UsageError(`This is not a whole Vigie backup (${describeError(error)}). Nothing was changed.`);
  }
}
