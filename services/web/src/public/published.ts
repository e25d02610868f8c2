import { getRecords, type RecordView } from "@vigie/records";
import type { Db } from "@vigie/store";

const CHUNK = 500;

/** The published events that last until `day` or later, soonest first. */
export async function eventsLastingUntil(db: Db, day: string, now: Date): Promise<RecordView[]> {
  const rows = await db
    .selectFrom("records")
    .select("id")
    .where("status", "=", "published")
    .where("last_day", ">=", day)
    .where("task", "=", "events")
    .orderBy("sort_key")
    .orderBy("id")
    .execute();
  const records: RecordView[] = [];
  // In chunks, so that the embedded store serves others in between.
  for (let done = 0; done < rows.length; done += CHUNK) {
    const ids = rows.slice(done, done + CHUNK).map((row) => row.id);
    records.push(...(await getRecords(db, ids, { now })));
  }
  return records.filter((record) => record.status === "published");
}
