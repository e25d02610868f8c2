import { alertSettings, type Config } from "@vigie/contracts";
import type { Env } from "@vigie/runtime";
import type { Row } from "@vigie/store";
import type { Message } from "../messages/message.ts";
import { sendMail } from "./email.ts";
import { addressOf, request } from "./http.ts";
import { postMessage } from "./webhook.ts";

export type Channel = Row<"outbox">["channel"];
export type AlertChannel = "email" | "webhook";

export function alertChannels(config: Config): AlertChannel[] {
  return (["email", "webhook"] as const).filter((channel) => alertSettings(config)[channel] !== undefined);
}

/** Throws unless the message was taken. Resolves to a warning when not every recipient was. */
export async function sendMessage(channel: AlertChannel, message: Message, config: Config, env: Env) {
  const { email, webhook, webhookFormat } = alertSettings(config);
  if (channel === "email" && email) return sendMail(message, email, env);
  if (channel === "webhook" && webhook) await postMessage(addressOf(webhook, env), message, webhookFormat);
  return undefined;
}

export async function pingHeartbeat(config: Config, env: Env): Promise<void> {
  const { heartbeat } = alertSettings(config);
  if (heartbeat) await request(addressOf(heartbeat, env), { method: "GET" });
}
