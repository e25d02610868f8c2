import type { AlertSettings } from "@vigie/contracts";
import type { Env } from "@vigie/runtime";
import type { Message } from "../messages/message.ts";
import { renderText } from "../messages/text.ts";
import { ChannelError } from "./channel-error.ts";

/** nodemailer's own run to ten minutes. Parameters of the same names in `SMTP_URL` come first. */
const TIMEOUTS_MS = { connectionTimeout: 10_000, greetingTimeout: 15_000, socketTimeout: 30_000, dnsTimeout: 10_000 };

const EXAMPLE = "such as smtps://mail.example.org:465, with user:password@ before the host";

export function smtpAddress(env: Env): URL {
  if (!env.SMTP_URL) throw new ChannelError(`SMTP_URL is not set; put the mail server in .env, ${EXAMPLE}`);
  const url = URL.parse(env.SMTP_URL.trim());
  // An "@" after the host shows that a character of the password ended the host early.
  if (url?.hostname && /^smtps?:$/.test(url.protocol) && !/@/.test(url.pathname + url.search + url.hash)) return url;
  throw new ChannelError(
    `SMTP_URL must be an address ${EXAMPLE}; in the password, write / as %2F, ? as %3F and # as %23`,
  );
}

async function withTransport<Result>(env: Env, work: (transport: Transport) => Promise<Result>): Promise<Result> {
  const transport = await openTransport(smtpAddress(env));
  try {
    return await work(transport);
  } finally {
    transport.close();
  }
}

async function openTransport(url: URL) {
  for (const [name, ms] of Object.entries(TIMEOUTS_MS)) {
    if (!url.searchParams.has(name)) url.searchParams.set(name, `${ms}`);
  }
  return (await import("nodemailer")).createTransport(url.href);
}
type Transport = Awaited<ReturnType<typeof openTransport>>;

/** Connects and logs in, and sends nothing. */
export async function verifySmtp(env: Env): Promise<void> {
  await withTransport(env, (transport) => transport.verify());
}

/** Resolves to a warning when the server took the mail for some of its recipients only. */
export async function sendMail(message: Message, { to, from }: NonNullable<AlertSettings["email"]>, env: Env) {
  const { renderHtml } = await import("../messages/html.ts");
  const { rejected } = await withTransport(env, (transport) =>
    transport.sendMail({
      to,
      from,
      subject: message.subject,
      text: renderText(message),
      html: renderHtml(message),
      // The same on every try, so that a mailbox can drop a copy repeated after a crash.
      messageId: `<${message.id}@${/@([\w.-]+)/.exec(from)?.[1] ?? "vigie.invalid"}>`,
      headers: { "Auto-Submitted": "auto-generated" },
    }),
  );
  return rejected.length > 0 ? `the mail server refused ${rejected.join(", ")}` : undefined;
}
