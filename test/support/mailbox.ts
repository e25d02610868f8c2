import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";

/** A real SMTP server on loopback. `mails` are parsed; while `refusing` is set it answers 451. */
export async function startMailbox() {
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 1,
    async onData(stream, _session, done) {
      const mail = await PostalMime.parse(await buffer(stream));
      if (mailbox.refusing) return done(Object.assign(new Error("Try again later"), { responseCode: 451 }));
      mailbox.mails.push(mail);
      done();
    },
  });
  // A client that is killed resets its connection.
  server.on("error", (error) => mailbox.errors.push(error));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const mailbox = {
    url: `smtp://127.0.0.1:${server.server.address().port}`,
    mails: [],
    errors: [],
    refusing: false,
    close: () => new Promise((closed) => server.close(closed)),
  };
  return mailbox;
}
