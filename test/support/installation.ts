import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startMailbox, startScriptedModel, startSite, writeEvent } from "@vigie/scripted";
import { stringify } from "yaml";
import { onCleanup } from "./cleanup.ts";
import { spawnVigie } from "./command.ts";
import { disposed, emptyDatabaseUrl, temporaryFolder } from "./fixtures.ts";
import { startNats } from "./servers.ts";

/** A page that the scripted model can read. */
export function agendaPage(title, events) {
  const items = events.map((event) => `<li>${writeEvent(event)}</li>`).join("\n");
  return `<!doctype html><html lang="fr"><title>${title}</title><h1>${title}</h1>
    <p>Cours et soirées, toute l'année.</p><ul>${items}</ul></html>`;
}

function writeWhole(path, text) {
  writeFileSync(`${path}.new`, text);
  renameSync(`${path}.new`, path);
}

/**
 * A user's folder, with a site, a scripted model and a mailbox on loopback, driven through the real command.
 * `mode` is `embedded` (PGlite), `postgres` (one process; the quickest to start) or `services` (NATS and Postgres;
 * call `startServices`). Its calendar starts on Monday 1 March 2027.
 */
export async function installation(mode = "postgres", { databaseUrl } = {}) {
  const folder = temporaryFolder();
  const [site, model, mailbox] = (await Promise.all([startSite(), startScriptedModel(), startMailbox()])).map(disposed);
  const nats = mode === "services" ? disposed(await startNats()) : undefined;
  const env = {
    ANTHROPIC_API_KEY: "dummy-anthropic-key",
    SMTP_URL: mailbox.url,
    PORT: "0",
    VIGIE_TEST_CLOCK: join(folder, "clock"),
    ...(mode !== "embedded" && { DATABASE_URL: databaseUrl ?? (await emptyDatabaseUrl()) }),
    ...(nats && { NATS_URL: nats.url }),
  };
  const nodeArgs = ["--import", new URL("shifted-clock.js", import.meta.url).href];

  const self = {
    folder,
    site,
    model,
    mailbox,
    nats,
    /** Change it at any time; it applies to the processes started afterwards. */
    env,
    provider: { name: "claude", api: "anthropic", model: "claude-sonnet-5-6", baseUrl: model.url },
    config: {},
    /** Merges top-level keys into `vigie.yaml`. */
    configure(changes) {
      self.config = { ...self.config, ...changes };
      writeWhole(join(folder, "vigie.yaml"), stringify(self.config));
    },
    /** Moves the calendar of every process, running or not. */
    setTime: (time) => writeWhole(env.VIGIE_TEST_CLOCK, `${new Date(time).getTime() - Date.now()}`),
    spawn(...args) {
      const command = spawnVigie(args, { cwd: folder, env, nodeArgs });
      onCleanup(command.kill);
      return command;
    },
    vigie: (...args) => self.spawn(...args).ended,
    /** `vigie run --json`: the report, with the exit `code` and `stderr`. */
    async run(...args) {
      const { code, json, stderr } = await self.vigie("run", "--json", ...args);
      return { ...json, code, stderr };
    },
    /** Starts `serve` or `service NAME`, and adds its `url` once it is ready. */
    async start(...args) {
      const command = self.spawn(...args);
      return { ...command, url: await command.ready() };
    },
    startServices: (names = ["fetcher", "extractor", "monitor"]) =>
      Promise.all(mode === "services" ? names.map((name) => self.start("service", name)) : []),
    /** The documents that reached the model since the last call. */
    takeSent: () => model.requests.splice(0).flatMap((request) => request.documents),
  };
  self.setTime("2027-03-01T10:00:00Z");
  self.configure({
    timezone: "Europe/Zurich",
    providers: [self.provider],
    alerts: { email: { to: "owner@example.org", from: "vigie@example.org" } },
    fetch: { allowPrivate: ["127.0.0.0/8"] },
  });
  return self;
}
