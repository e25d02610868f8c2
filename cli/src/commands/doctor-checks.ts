import { setAsideMessages } from "@vigie/bus";
import { clip, counted } from "@vigie/contracts";
import { monthSpend, type ProviderState } from "@vigie/llm";
import { checkAlerts, checkChannels, sendTestAlert } from "@vigie/monitor";
import { type Db, formatVersion } from "@vigie/store";
import type { Setup } from "../setup/setup.ts";
import { dollars } from "../terminal/run-report.ts";
import { openBus } from "../wiring/bus.ts";

export interface Check {
  name: string;
  status: "ok" | "warning" | "failed";
  detail: string;
  notes?: string[];
  /** For a provider: its state before the test page was sent. */
  health?: ProviderState;
}

/** A file with a mistake never gets this far: it ends the command, as it does any other. */
export function checkConfiguration({ config, configPath, env }: Setup): Check[] {
  const name = "configuration";
  const mistakes = checkAlerts(config, env).map(({ path, message }) => `${path.join(".")}: ${message}`);
  if (mistakes.length > 0) return [{ name, status: "failed", detail: mistakes.join("; ") }];
  if (!configPath) return [{ name, status: "warning", detail: "there is no vigie.yaml here; `vigie init` writes one" }];
  const schedule = config.schedule ? `schedule "${config.schedule}"` : "no schedule";
  const detail = `${configPath}: ${counted(config.sources.length, "source")}, ${schedule}, ${config.timezone}`;
  return [{ name, status: config.sources.length > 0 ? "ok" : "warning", detail }];
}

export async function checkDatabase({ deployment, dataDir }: Setup, db: Db): Promise<Check[]> {
  const where = deployment.kind === "embedded" ? `embedded in ${dataDir}` : "Postgres answers";
  return [{ name: "database", status: "ok", detail: `${where}, format ${await formatVersion(db)}` }];
}

export async function checkBus(setup: Setup, db: Db): Promise<Check[]> {
  const bus = await openBus(setup, db);
  await bus.ping().finally(() => bus.close());
  return [{ name: "bus", status: "ok", detail: setup.deployment.kind === "services" ? "NATS answers" : "in process" }];
}

export async function checkSetAside(db: Db): Promise<Check[]> {
  const shown = 10;
  const messages = await setAsideMessages(db, shown + 1);
  if (messages.length === 0) return [{ name: "messages", status: "ok", detail: "none was set aside" }];
  const number = messages.length > shown ? `more than ${shown} messages` : counted(messages.length, "message");
  const notes = messages
    .slice(0, shown)
    .map(({ seenAt, consumer, id, reason }) => `${seenAt.toISOString()} ${consumer} ${id}: ${clip(reason, 200)}`);
  return [{ name: "messages", status: "warning", detail: `${number} set aside after failing again and again`, notes }];
}

export async function checkBudget({ config, clock }: Setup, db: Db): Promise<Check[]> {
  const { monthlyUsd } = config.budget;
  if (monthlyUsd === undefined) return [];
  const spentUsd = await monthSpend(db, clock(), config.timezone);
  const detail = `${dollars(spentUsd)} of ${dollars(monthlyUsd)} spent this month`;
  return [{ name: "budget", status: spentUsd < 0.75 * monthlyUsd ? "ok" : "warning", detail }];
}

export async function checkAlertChannels({ config, env }: Setup, sendTest: boolean): Promise<Check[]> {
  const sent = sendTest ? await sendTestAlert(config, env) : [];
  const checked = (await checkChannels(config, env)).filter(({ channel }) => !sent.some((s) => s.channel === channel));
  const checks = [...sent, ...checked].map(({ channel, ok, detail }): Check => {
    return { name: channel, status: ok ? "ok" : "failed", detail };
  });
  if (checks.some(({ name }) => name !== "heartbeat")) return checks;
  const status = sendTest ? "failed" : config.alerts === "none" ? "ok" : "warning";
  return [{ name: "alerts", status, detail: "no email or webhook is set, so no alert is sent" }, ...checks];
}
