import { counted } from "@vigie/contracts";
import { describeError, redactor } from "@vigie/runtime";
import type { Action } from "../program/action.ts";
import { loadSetup, type Setup } from "../setup/setup.ts";
import { plain, print, printJson, type Style, styled } from "../terminal/output.ts";
import { withStore } from "../wiring/store.ts";
import {
  type Check,
  checkAlertChannels,
  checkBudget,
  checkBus,
  checkConfiguration,
  checkDatabase,
  checkSetAside,
} from "./doctor-checks.ts";
import { checkProviders } from "./doctor-providers.ts";

const COLOURS: Record<Check["status"], Style> = { ok: "green", warning: "yellow", failed: "red" };

/** A check that throws has failed, and the others are still made. */
function orFailed(name: string, checks: Promise<Check[]>): Promise<Check[]> {
  return checks.catch((error: unknown) => [{ name, status: "failed", detail: describeError(error) }]);
}

async function checkWithStore(setup: Setup): Promise<Check[]> {
  try {
    return await withStore(setup, async (db) => {
      const checks = await Promise.all([
        checkDatabase(setup, db),
        orFailed("bus", checkBus(setup, db)),
        orFailed("messages", checkSetAside(db)),
        orFailed("budget", checkBudget(setup, db)),
        orFailed("providers", checkProviders(setup, db)),
      ]);
      return checks.flat();
    });
  } catch (error) {
    const unchecked = (name: string): Check => ({
      name,
      status: "warning",
      detail: "not checked: it needs the database",
    });
    return [
      { name: "database", status: "failed", detail: describeError(error) },
      unchecked("bus"),
      unchecked("providers"),
    ];
  }
}

function describeChecks(checks: Check[]): string[] {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.flatMap(({ name, status, detail, notes = [] }) => [
    `${styled(COLOURS[status], status.padEnd(7))}  ${plain(name).padEnd(width)}  ${plain(detail)}`,
    ...notes.map((note) => " ".repeat(width + 11) + styled("dim", plain(note))),
  ]);
  const [failed = 0, warnings = 0] = ["failed", "warning"].map(
    (is) => checks.filter(({ status }) => status === is).length,
  );
  const verdict = failed > 0 ? `${counted(failed, "check")} failed` : "No check failed";
  return [...lines, "", `${verdict}${warnings > 0 ? `; ${counted(warnings, "warning")}` : ""}.`];
}

export const doctor: Action<{ json?: boolean; alert?: boolean }> = async (_, options) => {
  const setup = await loadSetup(options, { logLevel: "error" });
  const redact = redactor(setup.env);
  const found = await Promise.all([
    checkConfiguration(setup),
    checkWithStore(setup),
    orFailed("alerts", checkAlertChannels(setup, options.alert ?? false)),
  ]);
  const checks = found
    .flat()
    .map((check) => ({ ...check, detail: redact(check.detail), notes: check.notes?.map(redact) }));
  const ok = checks.every(({ status }) => status !== "failed");
  if (options.json) printJson({ ok, checks });
  else print(...describeChecks(checks));
  return ok ? 0 : 1;
};
