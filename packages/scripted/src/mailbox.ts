import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import PostalMime, { type Email } from "postal-mime";
import { SMTPServer } from "smtp-server";
import type { LoopbackServer } from "./loopback.ts";

export interface Mailbox extends LoopbackServer {
  mails: Email[];
  /** Connections that broke, as that of a killed client does. */
  errors: Error[];
  /** While set, mail is answered 451. */
  refusing: boolean;
}

/** A real SMTP server on loopback. */
export async function startMailbox(): Promise<Mailbox> {
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 1,
    onData(stream, _session, done) {
      const received = async () => {
        const mail = await PostalMime.parse(await buffer(stream));
        if (mailbox.refusing) throw Object.assign(new Error("Try again later"), { responseCode: 451 });
        mailbox.mails.push(mail);
      };
      received().then(() => done(), done);
    },
  });
  server.on("error", (error) => mailbox.errors.push(error));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const mailbox: Mailbox = {
    url: `smtp://127.0.0.1:${(server.server.address() as AddressInfo).port}`,
    mails: [],
    errors: [],
    refusing: false,
    close: () => new Promise((closed) => server.close(closed)),
  };
  return mailbox;
}
