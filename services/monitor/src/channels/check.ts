import { alertSettings, type Config, type ConfigMistake } from "@vigie/contracts";
import { describeError, type Env } from "@vigie/runtime";
import { composeTest } from "../messages/compose.ts";
import { ChannelError } from "./channel-error.ts";
import { type AlertChannel, alertChannels, sendMessage } from "./channels.ts";
import { smtpAddress, verifySmtp } from "./email.ts";
import { addressOf } from "./http.ts";
import { formatOf } from "./webhook.ts";

export interface ChannelResult {
  channel: AlertChannel | "heartbeat";
  ok: boolean;
  /** What was found, or the error. It never holds a secret. */
  detail: string;
}

/** What would keep an alert from leaving, as far as can be told without the network. */
export function checkAlerts(config: Config, env: Env): ConfigMistake[] {
  const settings = alertSettings(config);
  const mistakes: ConfigMistake[] = [];
  if (config.schedule !== undefined && config.alerts !== "none" && alertChannels(config).length === 0) {
    mistakes.push({
      path: ["schedule"],
      message: "nobody would hear of a failed run; add email or webhook under alerts, or write alerts: none",
    });
  }
  if (settings.digest && settings.digest !== "off" && !settings.email) {
    mistakes.push({ path: ["alerts", "digest"], message: "the digest is a mail; add email under alerts" });
  }
  for (const channel of ["email", "webhook", "heartbeat"] as const) {
    const setting = settings[channel];
    try {
      if (typeof setting === "string") addressOf(setting, env);
      else if (setting) smtpAddress(env);
    } catch (error) {
      mistakes.push({ path: ["alerts", channel], message: describeError(error) });
    }
  }
  return mistakes;
}

async function resultOf(channel: ChannelResult["channel"], env: Env, check: () => Promise<string>) {
  try {
    return { channel, ok: true, detail: await check() };
  } catch (error) {
    return { channel, ok: false, detail: ChannelError.from(error, env).message };
  }
}

/** Sends nothing. A webhook cannot be tried without posting to it, nor a heartbeat without resetting its switch. */
export function checkChannels(config: Config, env: Env): Promise<ChannelResult[]> {
  const { email, webhook, webhookFormat, heartbeat } = alertSettings(config);
  const checks = [
    email &&
      resultOf("email", env, async () => {
        await verifySmtp(env);
        return `the mail server accepts the connection; alerts go to ${email.to.join(", ")}`;
      }),
    webhook &&
      resultOf("webhook", env, async () => {
        const url = addressOf(webhook, env);
        return `set, in the ${webhookFormat ?? formatOf(url)} format; only a test alert shows that it works`;
      }),
    heartbeat &&
      resultOf("heartbeat", env, async () => {
        addressOf(heartbeat, env);
        return "set; it is requested after each full run that did not fail";
      }),
  ];
  return Promise.all(checks.flatMap((check) => check || []));
}

/** Sends straight to each alert channel, with no store and no retry. The heartbeat is left alone. */
export function sendTestAlert(config: Config, env: Env): Promise<ChannelResult[]> {
  const message = composeTest(config);
  const sendTo = (channel: AlertChannel) =>
    resultOf(channel, env, async () => {
      const warning = await sendMessage(channel, message, config, env);
      if (warning) throw new ChannelError(warning);
      return "a test alert was sent";
    });
  return Promise.all(alertChannels(config).map(sendTo));
}
