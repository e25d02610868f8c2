import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError } from "@vigie/contracts";
import type { Env } from "@vigie/runtime";
import { parse } from "dotenv";
import { readTextFile } from "./text-file.ts";
import { envSlips, withPlainWhitespace } from "./typing-slips.ts";

/** The process's variables over those of `.env`. An empty one counts as unset, since Compose passes those. */
export async function loadEnv(baseDir: string, processEnv: Env): Promise<Env> {
  const path = resolve(baseDir, processEnv.VIGIE_ENV_FILE || ".env");
  const text = existsSync(path) ? withPlainWhitespace(await readTextFile(path)) : "";
  const slips = envSlips(text).map(({ line, message }) => `${path}, line ${line}: ${message}`);
  if (slips.length > 0) throw new UsageError(slips.join("\n"));
  const variables = [...Object.entries(parse(text)), ...Object.entries(processEnv)];
  return Object.fromEntries(variables.filter(([, value]) => value));
}

export type Deployment =
  | { kind: "embedded" }
  | { kind: "postgres"; databaseUrl: string }
  | { kind: "services"; databaseUrl: string; natsUrl: string };

export function deploymentOf({ DATABASE_URL: databaseUrl, NATS_URL: natsUrl }: Env): Deployment {
  if (natsUrl && !databaseUrl) {
    throw new UsageError(
      "NATS_URL is set without DATABASE_URL. Separate services share a Postgres: set both, or neither.",
    );
  }
  if (!databaseUrl) return { kind: "embedded" };
  if (!/^postgres(ql)?:\/\//.test(databaseUrl)) {
    throw new UsageError("DATABASE_URL must look like postgres://user:password@host:5432/database");
  }
  return natsUrl ? { kind: "services", databaseUrl, natsUrl } : { kind: "postgres", databaseUrl };
}

/** A number from the environment, checked. */
export function numberFrom(env: Env, name: string, { min, max }: { min: number; max: number }): number | undefined {
  if (env[name] === undefined) return undefined;
  const value = Number(env[name]);
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new UsageError(`${name} must be a whole number from ${min} to ${max}, not "${env[name]}"`);
}
