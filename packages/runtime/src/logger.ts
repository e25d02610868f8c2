import { type Logger, pino } from "pino";
import { type Env, redactor } from "./secrets.ts";

export type { Logger };

/** JSON lines on standard error, so that standard output stays the command's result. */
export function createLogger(level: string, env: Env): Logger {
  return pino(
    { level, timestamp: pino.stdTimeFunctions.isoTime, hooks: { streamWrite: redactor(env) } },
    process.stderr,
  );
}
