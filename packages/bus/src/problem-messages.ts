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

/** Notes that a suspect message is about to be handled, and returns how often that has now happened. */
export async function addStrike(db: Db, message: ProblemMessage, now: Date): Promise<number> {
  const { strikes } = await db
    .insertInto("problem_messages")
    .values({ ...rowOf(message, now), strikes: 1 })
    .onConflict((conflict) =>
      conflict
        .columns(["consumer", "message_id"])
        .doUpdateSet((eb) => ({ strikes: eb("problem_messages.strikes", "+", 1) })),
    )
    .returning("strikes")
    .executeTakeFirstOrThrow();
  return strikes;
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
