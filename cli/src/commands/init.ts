import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { sourceSchema, UsageError } from "@vigie/contracts";
import { stringify } from "yaml";
import type { Action } from "../program/action.ts";
import { print } from "../terminal/output.ts";

const SCHEMA_FILE = "vigie.schema.json";

function configText(urls: string[]): string {
  const sources = urls.map((url) => `  - ${stringify(url, { lineWidth: 0 })}`).join("");
  return `# yaml-language-server: $schema=./${SCHEMA_FILE}
timezone: ${Intl.DateTimeFormat().resolvedOptions().timeZone}
locale: en # or fr: the language of mails and public pages

# Pages, calendars, feeds, PDFs or posters. \`vigie probe URL\` writes an entry for you.
sources:
${sources}  # - https://school.example/agenda
  # - key: town-hall
  #   url: https://town.example/events
  #   gate: only swing dances

# With no providers listed, the key in .env chooses one. List several to have fallbacks.
# providers:
#   - anthropic
#   - gemini

budget:
  monthlyUsd: 20 # a hard stop

# \`vigie serve\` follows the schedule. It needs somewhere to send alerts, and SMTP_URL in .env for mail.
# schedule: "0 11 * * *"
# alerts:
#   email: { to: you@example.org, from: vigie@example.org }
`;
}

const ENV_TEXT = `# Secrets. Keep this file out of version control.
ANTHROPIC_API_KEY=
# OPENAI_API_KEY=
# SMTP_URL=smtps://user:password@mail.example.org:465
`;

export const init: Action<object> = async (urls, options) => {
  const bad = urls.find((url) => !sourceSchema.safeParse(url).success);
  if (bad !== undefined) throw new UsageError(`"${bad}" is not an address. Write it in full, starting with https://`);
  const path = resolve(options.config ?? "vigie.yaml");
  if (existsSync(path)) throw new UsageError(`${path} exists already, and was left as it is.`);
  const folder = dirname(path);
  await mkdir(folder, { recursive: true });
  const { configJsonSchema } = await import("../setup/config-json-schema.ts");
  const files = [
    { name: basename(path), text: configText([...new Set(urls)]) },
    { name: SCHEMA_FILE, text: `${JSON.stringify(configJsonSchema(), null, 2)}\n` },
    { name: ".env", text: ENV_TEXT, mode: 0o600 },
    { name: ".gitignore", text: ".env\n.vigie/\n*.jsonl.gz\n" },
  ].filter(({ name }) => !existsSync(join(folder, name)));
  for (const { name, text, mode } of files) await writeFile(join(folder, name), text, { mode, flag: "wx" });
  print(
    `Wrote ${files.map(({ name }) => name).join(", ")} in ${folder}. Next:`,
    "  1. Put a model key in .env (ANTHROPIC_API_KEY or OPENAI_API_KEY).",
    `  2. List your pages under sources in ${basename(path)}.`,
    "  3. `vigie doctor` checks the set-up, `vigie run` reads the pages, `vigie serve` serves the review page.",
  );
  return 0;
};
