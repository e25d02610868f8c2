import { type Db, type Row, upsertRows } from "@vigie/store";

type Mark = Row<"monitor_marks">;

export async function setMark(db: Db, mark: Mark): Promise<Date> {
  await upsertRows(db, "monitor_marks", ["name"], [mark]);
  return mark.time;
}

/** The mark's time. It starts again from `now` when the setting has changed. */
export async function markedSince(db: Db, name: Mark["name"], value: string, now: Date): Promise<Date> {
  const mark = await db.selectFrom("monitor_marks").selectAll().where("name", "=", name).executeTakeFirst();
  return mark?.value === value ? mark.time : setMark(db, { name, value, time: now });
}
