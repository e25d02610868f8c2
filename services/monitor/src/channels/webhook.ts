import { type AlertSettings, clip } from "@vigie/contracts";
import type { Message } from "../messages/message.ts";
import { renderBrief } from "../messages/text.ts";
import { request } from "./http.ts";

type Format = NonNullable<AlertSettings["webhookFormat"]>;

/** Slack splits a longer text, and Discord refuses one. ntfy, which counts bytes, turns one into an attachment. */
const LIMITS = { slack: 4000, discord: 2000, ntfy: 4000 };
const DISCORD_SUPPRESS_EMBEDS = 4;

export function formatOf({ hostname }: URL): Format {
  if (hostname.startsWith("hooks.slack")) return "slack";
  if (/(^|\.)discord(app)?\.com$/.test(hostname)) return "discord";
  return hostname.split(".").includes("ntfy") ? "ntfy" : "json";
}

/** Escapes character by character, so that the cut falls neither inside an escape nor inside a surrogate pair. */
function fit(text: string, limit: number, escaped: (char: string) => string, size = (part: string) => part.length) {
  let fitted = "";
  let room = limit - size("…");
  for (const char of text) {
    room -= size(escaped(char));
    if (room < 0) return `${fitted}…`;
    fitted += escaped(char);
  }
  return fitted;
}

const SLACK_ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** `<!channel>` and `<address|label>` need their brackets, so escaping those leaves only text. */
function slackFields(text: string) {
  return { text: fit(text, LIMITS.slack, (char) => SLACK_ESCAPES[char] ?? char), mrkdwn: false };
}

/** Discord has no plain mode: a code block is the one place where it leaves markup alone. */
function discordFields(text: string, link = "") {
  const block = fit(text, LIMITS.discord - link.length - "```\n\n```\n".length, (char) => (char === "`" ? "'" : char));
  const content = `\`\`\`\n${block}\n\`\`\`\n${link}`;
  return { content, allowed_mentions: { parse: [] }, flags: DISCORD_SUPPRESS_EMBEDS };
}

function jsonRequest(body: object) {
  return { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
}

function ntfyRequest(message: Message) {
  const isCritical = message.sections.some(({ tone }) => tone === "critical");
  return {
    headers: {
      "content-type": "text/plain; charset=utf-8",
      // A header is ASCII; ntfy decodes RFC 2047.
      title: `=?UTF-8?B?${Buffer.from(message.subject).toString("base64")}?=`,
      priority: isCritical ? "high" : "default",
      ...(message.link && { click: message.link.url }),
    },
    body: fit(renderBrief(message), LIMITS.ntfy, String, Buffer.byteLength),
  };
}

export function webhookRequest(message: Message, format: Format) {
  if (format === "ntfy") return ntfyRequest(message);
  const text = `${message.subject}\n\n${renderBrief(message)}`;
  if (format === "slack") return jsonRequest(slackFields(text));
  const discord = discordFields(text, clip(message.link?.url ?? "", 500));
  if (format === "discord") return jsonRequest(discord);
  // Behind a proxy or a relay the address tells nothing, so this one carries the fields of both beside its own.
  const { id, subject, runId, sections } = message;
  const alerts = sections.flatMap(({ kind, tone, title }) => (kind ? [{ kind, state: tone, title }] : []));
  return jsonRequest({ id, subject, runId, url: message.link?.url, alerts, ...slackFields(text), ...discord });
}

/** A redirect is an error: following it would turn the POST into a GET, and report a message that nobody got. */
export function postMessage(url: URL, message: Message, format = formatOf(url)): Promise<void> {
  return request(url, { method: "POST", redirect: "manual", ...webhookRequest(message, format) });
}
