import { anyOf, type Db } from "@vigie/store";
import { sql } from "kysely";
import { unique } from "../data.ts";
import { save } from "../store/save.ts";
import { lockRecords, WorkingSet } from "../store/working-set.ts";

const CHUNK = 2000;

/**
 * Deletes a source's records with their history, its rules and the dates of its texts. A record that another source
 * also shows is `kept`, and only loses its link. Published ones appear as withdrawn among the public changes.
 */
export async function purgeSource(
  trx: Db,
  key: string,
  { now }: { now: Date },
): Promise<{ deleted: number; kept: number }> {
  await lockRecords(trx);
  const links = await trx.selectFrom("record_links").select("record_id").where("source", "=", key).execute();
  const ids = unique(links.map((link) => link.record_id));
  let deleted = 0;
  for (let done = 0; done < ids.length; done += CHUNK) {
    const set = new WorkingSet(trx, now);
    await set.load(ids.slice(done, done + CHUNK));
    for (const record of set.stored.values()) {
      const sightings = record.sightings.filter((sighting) => sighting.source !== key);
      if (sightings.every((sighting) => sighting.occurrence)) set.removed.add(record.id);
      else set.update(record, { action: "revised", actor: key }, (kept) => Object.assign(kept, { sightings }));
    }
    deleted += set.removed.size;
    const absorbed = await trx
      .selectFrom("records")
      .innerJoin("record_states", "record_states.id", "records.id")
      .select("records.id")
      .where("status", "=", "merged")
      .where(sql`state->>'mergedInto'`, "=", anyOf([...set.removed]))
      .execute();
    for (const { id } of absorbed) set.removed.add(id);
    await save(set);
  }
  await trx.deleteFrom("record_pages").where("source", "=", key).execute();
  await trx.deleteFrom("record_rules").where("source", "=", key).execute();
  return { deleted, kept: ids.length - deleted };
}
