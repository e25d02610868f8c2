import { printError } from "../terminal/output.ts";

/** Longer than most model calls, and shorter than the grace that the deployment files allow. */
const DRAIN_MS = 110_000;

/**
 * Aborted by the first SIGINT or SIGTERM, so that work in hand, which is paid for, can be saved. A second signal, or
 * a drain that takes too long, ends the process at once; every service is built to be killed.
 */
export function terminationSignal(): AbortSignal {
  const terminating = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.on(name, () => {
      if (terminating.signal.aborted) process.exit(1);
      if (process.stderr.isTTY) printError("\nFinishing the work in hand. Interrupt again to stop at once.");
      terminating.abort(new Error(`stopped by ${name}`));
      setTimeout(() => process.exit(1), DRAIN_MS).unref();
    });
  }
  return terminating.signal;
}
