import { alertKindSchema, configSchema } from "@vigie/contracts";
import { alertWhileOpening, checkAlerts, checkChannels, sendTestAlert } from "@vigie/monitor";
import { startMailbox } from "@vigie/scripted";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { disposed, log, testClock } from "../../../test/support/fixtures.ts";
import { sendMail } from "../src/channels/email.ts";
import { formatOf, webhookRequest } from "../src/channels/webhook.ts";
import { composeMessage } from "../src/messages/compose.ts";
import { renderText } from "../src/messages/text.ts";
import { EMAIL, soon, startReceiver } from "./support.ts";

const configOf = (settings) => configSchema.parse({ timezone: "Europe/Zurich", ...settings });
const now = new Date("2027-03-01T10:00:00Z");
const troubled = { providers: ["claude"], troubles: [{ provider: "claude", result: "auth" }] };
const FACTS = {
  model_unavailable: { runId: "r", read: 0, sent: 3, byBudget: false, ...troubled },
  answers_unusable: { runId: "r", failed: 3, sent: 4 },
  fetch_failing: { pages: 3, totalPages: 4, sources: 3, totalSources: 4 },
  run_incomplete: { runId: "r", lost: 1, total: 4, started: true, replayable: true },
  nothing_read: { total: 2, planned: true },
  run_missing: { dueAt: now },
  provider_down: troubled,
  source_stuck: { pages: 1, runs: 3, since: now },
  nothing_found: { sources: 5 },
  budget: { spentUsd: 15, monthlyUsd: 20, stoppedPages: 0 },
  config_invalid: {},
  infrastructure_down: { parts: ["bus"], since: now },
};

function messageAbout(kind, { proofs = [], facts, notices, env = {}, ...settings } = {}) {
  const finding = { kind, level: "critical", facts: { ...FACTS[kind], ...facts }, proofs };
  const news = { alerts: [{ finding, since: now, reminder: false }], recoveries: [], notices };
  return composeMessage(news, { config: configOf(settings), env, now });
}

describe("a message", () => {
  test.each(alertKindSchema.options)("about %s says since when and what to do, in each language", (kind) => {
    const [english, french] = ["en", "fr"].map((locale) => renderText(messageAbout(kind, { locale })));
    expect(english).toMatch(/since 1 March 2027 at 11:00.*What to do\n1\. \w/s);
    expect(french).toMatch(/depuis le 1er mars 2027 à 11:00.*Que faire\n1\. \w/s);
    expect(english + french).not.toMatch(/undefined|NaN|\[object/);
  });

  test("sends its reader to the budget when that kept pages unread", () => {
    const text = renderText(messageAbout("model_unavailable", { facts: { byBudget: true } }));
    expect(text).toContain("1. First check the budget");
    expect(text).not.toContain("credit");
  });

  test("keeps outside text as text, and secrets out, in a mail", async () => {
    const mailbox = disposed(await startMailbox());
    const env = { SMTP_URL: mailbox.url, SOME_API_KEY: "sk-very-secret" };
    const text = '<img src=x onerror="go()">\r\nBcc: other@example.org\u001b[2J\u202e sk-very-secret';
    const notices = [{ recordId: "e", title: text, start: text, change: "gone" }];
    await sendMail(messageAbout("source_stuck", { proofs: [{ label: text, text }], notices, env }), EMAIL, env);
    const [mail] = mailbox.mails;
    expect(mail.html).toContain("&lt;img src=x onerror=&quot;go()&quot;&gt; Bcc: other@example.org [2J [secret]");
    expect(mail.html).not.toMatch(/<img|false/);
    expect(mail.text + mail.html).not.toContain("sk-very-secret");
    expect([mail.to, mail.bcc]).toEqual([[{ address: "owner@example.org", name: "" }], undefined]);
  });

  test("fits each service's limit, and can mention nobody", () => {
    const pieces = fc.constantFrom("<!channel>", "@everyone", "```", "[a](https://b.example)", "&", "é", "💃", " ");
    const title = fc.array(pieces, { maxLength: 90, size: "max" }).map((parts) => parts.join(""));
    const property = fc.property(fc.array(title, { maxLength: 30, size: "max" }), (titles) => {
      const notices = titles.map((title) => ({ recordId: "e", title, start: "2027-03-13", change: "gone" }));
      const message = messageAbout("budget", { notices, locale: "fr", web: { url: "https://cal.example" } });
      const [slack, discord] = ["slack", "discord"].map((format) => JSON.parse(webhookRequest(message, format).body));
      expect(slack.text.length).toBeLessThanOrEqual(4000);
      expect(slack.text).not.toMatch(/[<>]|&(?!amp;|lt;|gt;)/);
      expect(discord.content.length).toBeLessThanOrEqual(2000);
      expect(discord.content).toMatch(/^```\n[^`]+\n```\nhttps:\/\/cal\.example\/$/);
      expect(discord.allowed_mentions).toEqual({ parse: [] });
      expect((slack.text + discord.content).isWellFormed()).toBe(true);
      const ntfy = webhookRequest(message, "ntfy");
      expect(Buffer.byteLength(ntfy.body)).toBeLessThan(4096);
      expect(Buffer.from(ntfy.headers.title.split("?")[3], "base64").toString()).toBe(message.subject);
    });
    fc.assert(property, { seed: 8, numRuns: 30 });
  });
});

test.each([
  ["https://hooks.slack.com/services/T/B/x", "slack"],
  ["https://discord.com/api/webhooks/1/x", "discord"],
  ["https://ntfy.sh/topic", "ntfy"],
  ["https://ntfy.home.example/topic", "ntfy"],
  ["https://notdiscord.com/x", "json"],
])("%s is sent the %s format", (address, format) => {
  expect(formatOf(new URL(address))).toBe(format);
});

test.each([
  [{ schedule: "0 11 * * *" }, {}, "schedule: nobody would hear"],
  [{ schedule: "0 11 * * *", alerts: { heartbeat: "https://a.example" } }, {}, "schedule: nobody would hear"],
  [{ schedule: "0 11 * * *", alerts: "none" }, {}, ""],
  [{ alerts: { email: EMAIL } }, {}, "alerts.email: SMTP_URL is not set"],
  [{ alerts: { email: EMAIL } }, { SMTP_URL: "smtps://me:12#34@mail.example" }, "# as %23"],
  [{ alerts: { email: EMAIL } }, { SMTP_URL: "mail.example:587" }, "alerts.email: SMTP_URL must be an address"],
  [{ alerts: { webhook: `\${HOOK}` } }, {}, "alerts.webhook: HOOK is not set"],
  [{ alerts: { heartbeat: `\${PING}` } }, { PING: "a.example/x" }, "alerts.heartbeat: its variable does not hold"],
  [{ alerts: { webhook: `\${HOOK}`, digest: "off" } }, { HOOK: "https://a.example" }, ""],
  [{ alerts: { digest: "daily" } }, {}, "alerts.digest: the digest is a mail"],
])("the alert settings %j with %j give: %s", (settings, env, expected) => {
  const mistakes = checkAlerts(configOf(settings), env).map(({ path, message }) => `${path.join(".")}: ${message}`);
  expect(mistakes).toEqual(expected ? [expect.stringContaining(expected)] : []);
});

test("checking the channels sends nothing, and a test alert reaches each", async () => {
  const [mailbox, hook] = [disposed(await startMailbox()), await startReceiver()];
  const webhook = `${hook.url.replace("//", "//me:p%40ss@")}/hook`;
  const config = configOf({ alerts: { email: EMAIL, webhook, heartbeat: `${hook.url}/beat` } });
  const env = { SMTP_URL: mailbox.url };
  expect((await checkChannels(config, env)).map(({ ok }) => ok)).toEqual([true, true, true]);
  expect([mailbox.mails, hook.posts, hook.beats]).toEqual([[], [], 0]);

  expect(await sendTestAlert(config, env)).toMatchObject([{ ok: true }, { ok: true }]);
  expect(mailbox.mails[0].subject).toBe("[Vigie] Test alert");
  expect(hook.posts[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
  const said = expect.stringContaining("Test alert");
  expect(JSON.parse(hook.posts[0].body)).toMatchObject({ subject: said, text: said, content: said });

  hook.status = 302;
  await mailbox.close();
  expect(await sendTestAlert(config, env)).toEqual([
    { channel: "email", ok: false, detail: expect.stringContaining("ECONNREFUSED") },
    { channel: "webhook", ok: false, detail: "the server answered HTTP 302" },
  ]);
  expect((await checkChannels(config, env))[0].ok).toBe(false);
});

test("a monitor that cannot even start, for want of its database, alerts and says when it could", async () => {
  const [mailbox, clock] = [disposed(await startMailbox()), testClock()];
  const config = async () => ({ config: configOf({ alerts: { email: EMAIL } }) });
  const deps = { clock, log, env: { SMTP_URL: mailbox.url }, config };
  expect(await alertWhileOpening(deps, "database", Promise.resolve("at once"))).toBe("at once");
  const opening = soon(() => mailbox.mails).toHaveLength(1);
  const opened = alertWhileOpening(deps, "database", Promise.resolve(opening));
  clock.advance({ seconds: 120 });
  await opened;
  expect(mailbox.mails.map(({ subject }) => subject)).toEqual([
    "[Vigie] The database is down",
    "[Vigie] Resolved: The bus and the database are up",
  ]);
});
