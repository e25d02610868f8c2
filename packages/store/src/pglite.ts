import { existsSync, fsyncSync } from "node:fs";
import { open, readdir, readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { PGlite, parse, types } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import pLimit from "p-limit";
import { statementRunner } from "./pglite-statements.ts";
import type { Pool } from "./pool.ts";
import { singleSession } from "./single-session.ts";

interface NodeFileSystem {
  NODEFS: { stream_ops: { fsync?(stream: { nfd: number }): number } };
}

/** PGlite's file system drops `fsync`, so a power cut could lose or tear commits. This one passes it on. */
class SyncedFolder extends NodeFS {
  override async init(...args: Parameters<NodeFS["init"]>) {
    const initialised = await super.init(...args);
    initialised.emscriptenOpts.preRun?.push((module) => {
      (module as unknown as NodeFileSystem).NODEFS.stream_ops.fsync = ({ nfd }) => {
        fsyncSync(nfd);
        return 0;
      };
    });
    return initialised;
  }
}

// `-F` turns syncing off, and `fdatasync`, the default method, does nothing in this build.
const START = [
  ...PGlite.defaultStartParams.filter((flag) => flag !== "-F"),
  "-c",
  "wal_sync_method=fsync",
  "-c",
  "max_wal_size=128MB",
];

async function sync(path: string): Promise<void> {
  const file = await open(path, "r");
  await file.sync().finally(() => file.close());
}

/** Built aside and then renamed, so that a first start that is cut short leaves no half of a store. */
async function create(folder: string, seed?: URL): Promise<void> {
  const aside = `${folder}.new`;
  await rm(aside, { recursive: true, force: true });
  await (
    await PGlite.create(aside, { loadDataDir: seed && new Blob([await readFile(seed)], { type: "application/gzip" }) })
  ).close();
  await pLimit(16).map([".", ...(await readdir(aside, { recursive: true }))], (name) => sync(join(aside, name)));
  await rename(aside, folder);
  await sync(dirname(folder));
}

const parsers = { [types.BYTEA]: (text: string) => Buffer.from(text.slice("\\x".length), "hex") };

/** Opens PGlite on a folder, which the caller must have locked, or in memory. A new folder starts as `seed`. */
export async function pglitePool(folder?: string, seed?: URL): Promise<Pool> {
  if (folder && !existsSync(folder)) await create(folder, seed);
  const pglite = await PGlite.create({ parsers, ...(folder && { fs: new SyncedFolder(folder), startParams: START }) });
  // Read by `UNSYNCED`.
  await pglite.exec("set vigie.least_commit = off");
  const run = statementRunner((message) => pglite.execProtocolStream(message, { syncToFs: false }));
  return singleSession({
    async query(text, parameters) {
      const [result] = parse.parseResults(await run(text, parameters), pglite.parsers);
      return { rows: result?.rows ?? [], rowCount: result?.affectedRows ?? 0 };
    },
    end: () => pglite.close(),
  });
}
