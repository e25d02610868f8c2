import { createHmac } from "node:crypto";
import { type Config, clip } from "@vigie/contracts";
import { publicCursor } from "@vigie/records";
import { backoffMs, describeError, expandEnv, redactor } from "@vigie/runtime";
import type { WebDeps } from "../context.ts";
import { changesFeed, cursorAt } from "../public/changes.ts";
import { siteRoot } from "../sub-path.ts";
import { targetOf } from "./state.ts";

export type PushDeps = Omit<WebDeps, "publish" | "health" | "metrics">;

/** Few enough to pass the body limits that web frameworks come with. */
const RECORDS_A_REQUEST = 20;
const TIMEOUT_MS = 15_000;
const LEASE_MS = 60_000;

/** Returns why the delivery failed, with no trace of the address. */
async function post({ env, token, clock }: PushDeps, webhook: string, body: string): Promise<string | undefined> {
  let url = webhook;
  try {
    url = expandEnv(webhook, env);
    const seconds = Math.floor(clock().getTime() / 1000);
    const signature = createHmac("sha256", env.VIGIE_WEBHOOK_SECRET || token).update(`${seconds}.${body}`);
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", "vigie-signature": `t=${seconds},v1=${signature.digest("hex")}` },
      body,
      // A redirect turns the POST into a GET, whose 200 would pass for a delivery.
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `HTTP ${response.status}`;
  } catch (error) {
    return clip(redactor(env)(describeError(error).replaceAll(url, "the webhook")), 300);
  }
}

/** Sends one request's worth. Returns whether to go on at once. */
async function pushOnce(deps: PushDeps, config: Config, webhook: string, patient: boolean): Promise<boolean> {
  const { db, clock, log } = deps;
  const [target, now] = [targetOf(webhook), clock()];
  const known = await db.selectFrom("web_pushes").selectAll().where("target", "=", target).executeTakeFirst();
  if (known?.cursor === cursorAt(await publicCursor(db), now)) return false;
  if (patient && known && known.retry_at > now) return false;

  const leased_until = new Date(now.getTime() + LEASE_MS);
  const claimed = await db
    .insertInto("web_pushes")
    .values({ target, cursor: "0", failures: 0, retry_at: now, leased_until })
    .onConflict((conflict) =>
      conflict
        .column("target")
        .doUpdateSet({ leased_until })
        .where((eb) => eb("web_pushes.leased_until", "is", null).or("web_pushes.leased_until", "<=", now)),
    )
    .returning(["cursor", "failures"])
    .executeTakeFirst();
  if (!claimed) return false;

  const audience = { now, timezone: config.timezone, root: config.web.url ? siteRoot(config.web.url).root : "" };
  const feed = await changesFeed(db, claimed.cursor, RECORDS_A_REQUEST, audience);
  const error = feed.records.length > 0 ? await post(deps, webhook, JSON.stringify(feed)) : undefined;
  const retry_at = new Date(clock().getTime() + backoffMs(claimed.failures));
  // The cursor moves only after the delivery, so a crash repeats a request and never loses one.
  const outcome = error
    ? { failures: claimed.failures + 1, last_error: error, retry_at }
    : { cursor: feed.cursor, failures: 0, last_error: null, retry_at: now };
  await db
    .updateTable("web_pushes")
    .set({ ...outcome, leased_until: null })
    .where("target", "=", target)
    .where("leased_until", "=", leased_until)
    .execute();
  if (error) log.warn({ error }, "the publish webhook was not delivered; it will be tried again");
  return !error && feed.more;
}

/**
 * Delivers what the publish webhook has yet to receive. After a failure the changes stay for the next pass. A server,
 * which passes `stopping`, waits out the backoff; a one-off command tries at once, having no later chance.
 */
export async function pushChanges(deps: PushDeps, stopping?: AbortSignal): Promise<void> {
  const { config } = await deps.config();
  const { webhook } = config.publish;
  let more = true;
  while (webhook && more && !stopping?.aborted) more = await pushOnce(deps, config, webhook, stopping !== undefined);
}
