import { sha256 } from "@vigie/contracts";
import type { Visit } from "../context.ts";

/** The address itself is a secret, so it is not stored. */
export const targetOf = (webhook: string) => sha256(webhook);

/** Why the publish webhook is behind, if it is. */
export async function pushFailure({ db, config }: Visit): Promise<string | undefined> {
  if (!config.publish.webhook) return undefined;
  const state = await db
    .selectFrom("web_pushes")
    .select("last_error")
    .where("target", "=", targetOf(config.publish.webhook))
    .executeTakeFirst();
  return state?.last_error ?? undefined;
}
