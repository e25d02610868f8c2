import type { ServiceDeps } from "@vigie/bus";
import { alertSettings } from "@vigie/contracts";
import { backoffMs } from "@vigie/runtime";
import { ChannelError } from "../channels/channel-error.ts";
import { type AlertChannel, alertChannels, sendMessage } from "../channels/channels.ts";
import type { Outage } from "../close/steadiness.ts";
import { isReminderDue } from "../incidents/decide.ts";
import type { Finding } from "../judge/finding.ts";
import { composeMessage, type News } from "../messages/compose.ts";
import type { Message } from "../messages/message.ts";
import type { Moment } from "../moment.ts";

const DEFAULT_OUTAGE_SECONDS = 120;

export type OutageFinding = Finding<"infrastructure_down">;

/** Nothing until an outage has lasted: a restart of a server is no news. */
export function outageFinding(outages: readonly Outage[], { config, now }: Moment): OutageFinding | undefined {
  const since = Math.min(...outages.map((outage) => outage.since.getTime()));
  if (now.getTime() - since < (alertSettings(config).outageSeconds ?? DEFAULT_OUTAGE_SECONDS) * 1000) return undefined;
  const parts = outages.map(({ part }) => part);
  const proofs = outages.map(({ part, error }) => ({ label: part, text: error }));
  const facts = { parts, since: new Date(since) };
  return { kind: "infrastructure_down", level: "critical", facts, proofs, subjects: parts };
}

/** The outbox and the incident of an alert that cannot be stored. */
export class MemoryAlarm {
  readonly unsent = new Map<AlertChannel, { message: Message; failures: number; retryAtMs: number }>();
  notifiedAt: Date | undefined;
  readonly #log: ServiceDeps["log"];

  constructor(log: ServiceDeps["log"]) {
    this.#log = log;
  }

  /** Called for as long as the outage lasts. It sends once, retries each channel alone, and reminds. */
  async sound(finding: OutageFinding, moment: Moment): Promise<void> {
    if (!this.notifiedAt || isReminderDue(this.notifiedAt, moment.now)) {
      const alert = { finding, since: finding.facts.since, reminder: this.notifiedAt !== undefined };
      this.#queue({ alerts: [alert], recoveries: [] }, moment);
      this.notifiedAt = moment.now;
    }
    await this.#sendDue(moment);
  }

  /** Says once that the outage is over, if it was ever announced. */
  async standDown(since: Date, moment: Moment): Promise<void> {
    if (!this.notifiedAt) return;
    this.#queue({ alerts: [], recoveries: [{ kind: "infrastructure_down", since }] }, moment);
    await this.#sendDue(moment);
  }

  #queue(news: News, moment: Moment): void {
    const waiting = { message: composeMessage(news, moment), failures: 0, retryAtMs: 0 };
    for (const channel of alertChannels(moment.config)) this.unsent.set(channel, { ...waiting });
  }

  async #sendDue({ config, env, now }: Moment): Promise<void> {
    const due = [...this.unsent].filter(([, { retryAtMs }]) => retryAtMs <= now.getTime());
    await Promise.all(
      due.map(async ([channel, waiting]) => {
        try {
          await sendMessage(channel, waiting.message, config, env);
          this.unsent.delete(channel);
        } catch (error) {
          waiting.retryAtMs = now.getTime() + backoffMs(++waiting.failures);
          this.#log.warn({ channel, error: ChannelError.from(error, env).message }, "outage alert not delivered");
        }
      }),
    );
  }
}
