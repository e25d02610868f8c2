import type { Config, Snapshot, SourceConfig } from "@vigie/contracts";
import type { Clock, Env, Logger } from "@vigie/runtime";
import type { Content, Db } from "@vigie/store";
import type { HtmlThreads } from "./html/html-threads.ts";

export interface ReaderDeps {
  /** Holds what conditional requests need. Without it, as in a probe, everything is fetched afresh. */
  db?: Db;
  clock: Clock;
  log: Logger;
  env: Env;
  /** The folder that `file:` sources are relative to. */
  baseDir: string;
  /** Without them, pages are converted on the calling thread. */
  threads?: HtmlThreads;
}

export interface SourceJob {
  runId: string;
  source: SourceConfig;
  config: Config;
  /** A dry run leaves the conditional-request cache as it is. */
  dryRun: boolean;
  /** Once aborted, reading ends by throwing. */
  signal?: AbortSignal;
  /** Called with true while the job only waits for its host's turn, so that other sources can take its place. */
  onQueued?(queued: boolean): void;
}

export type SourceItem =
  /** No two items of a source have the same `url`. */
  | {
      kind: "page";
      url: string;
      snapshot: Snapshot;
      /** The snapshot's images that the store may lack. */
      images: Content[];
      /** The snapshot's hash, if the reader has stored it and its images. */
      storedAs?: string;
      fetchedAt: Date;
      notes: string[];
    }
  | { kind: "unreachable"; url: string; reason: string; notes: string[] };

export interface SourceReader {
  /**
   * Yields every page of a source, at least one, as each is ready. Whatever a site or a file does is an `unreachable`
   * item; only an outage of the store, or the signal, makes it throw.
   */
  read(job: SourceJob): AsyncIterable<SourceItem>;
  close(): Promise<void>;
}
