import { type Snapshot, type SnapshotImage, snapshotSchema } from "@vigie/contracts";
import type { PromptImage } from "@vigie/llm";
import { grouped, type Logger } from "@vigie/runtime";
import { type Db, getContents, missingContent, parseContent, type Row, throughOutage } from "@vigie/store";
import { type Known, loadKeptParts, loadKnown, loadReadings } from "./pages.ts";

/** What the store holds about pages. Lookups for pages in hand at the same time share their statements. */
export interface Memory {
  recall(about: { runId: string; pageId: string }): Promise<Known>;
  snapshot(hash: string): Promise<Snapshot | undefined>;
  images(images: SnapshotImage[]): Promise<PromptImage[]>;
  reading(wanted: { pageId: string; fingerprint: string }): Promise<Row<"readings"> | undefined>;
  keptParts(pageId: string): Promise<Row<"kept_parts"> | undefined>;
}

export function memoryOf(db: Db, log: Logger): Memory {
  const content = grouped(async (hashes: readonly string[]) => {
    // Images are loaded between the calls for one page, when an outage must not lose an answer that is paid for.
    const bodies = await throughOutage(() => getContents(db, hashes), log);
    return hashes.map((hash) => bodies.get(hash));
  });
  return {
    recall: grouped((pages) => loadKnown(db, pages)),
    async snapshot(hash) {
      const body = await content(hash);
      return body && parseContent(body, snapshotSchema);
    },
    images: (images) =>
      Promise.all(
        images.map(async ({ hash, ...image }) => {
          const bytes = await content(hash);
          if (!bytes) throw missingContent(hash);
          return { ...image, bytes };
        }),
      ),
    reading: grouped((wanted) => loadReadings(db, wanted)),
    keptParts: (pageId) => loadKeptParts(db, pageId),
  };
}
