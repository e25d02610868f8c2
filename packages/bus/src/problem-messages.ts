import { clip } from "@vigie/contracts";
import { type Db, upsertRows } from "@vigie/store";

export interface ProblemMessage {
  consumer: string;
  id: string;
  payload: string;
}

function rowOf({ consumer, id, payload }: ProblemMessage, now: Date) {
  return { consumer, message_id: id, payload: clip(payload.replaceAll("\0", ""), 20_000), seen_at: now };
}

/** How often the handling of a suspect message began and never ended. */
export async function strikesOf(db: Db, { consumer, id }: ProblemMessage): Promise<number> {
  const row = await db
    .selectFrom("problem_messages")
    .select("strikes")
    .where("consumer", "=", consumer)
    .where("message_id", "=", id)
    .executeTakeFirst();
  return row?.strikes ?? 0;
}

/** Set and not added to, so that a write repeated after an outage counts once. */
export function setStrikes(db: Db, message: ProblemMessage, strikes: number, now: Date): Promise<void> {
  return upsertRows(db, "problem_messages", ["consumer", "message_id"], [{ ...rowOf(message, now), strikes }]);
}

export async function clearStrikes(db: Db, { consumer, id }: ProblemMessage): Promise<void> {
  await db
    .deleteFrom("problem_messages")
    .where("consumer", "=", consumer)
    .where("message_id", "=", id)
    .where("reason", "is", null)
    .execute();
}

export function setAside(db: Db, message: ProblemMessage, reason: string, now: Date): Promise<void> {
  return upsertRows(
    db,
    "problem_messages",
    ["consumer", "message_id"],
    [{ ...rowOf(message, now), strikes: 0, reason }],
  );
}

/** The messages that were given up on, newest first. */
export function setAsideMessages(db: Db, limit = 100) {
  return db
    .selectFrom("problem_messages")
    .select(["consumer", "message_id as id", "reason", "payload", "seen_at as seenAt"])
    .where("reason", "is not", null)
    .$narrowType<{ reason: string }>()
    .orderBy("seen_at", "desc")
    .limit(limit)
    .execute();
}

export async function dropProblemMessages(db: Db, before: Date): Promise<void> {
  await db.deleteFrom("problem_messages").where("seen_at", "<", before).execute();
}
