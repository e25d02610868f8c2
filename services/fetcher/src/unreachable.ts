import { isStoreOutage } from "@vigie/store";

/** Ends the reading of one address. The message is the reason shown to the owner, with what to try. */
export class Unreachable extends Error {
  override readonly name = "Unreachable";
}

/** Throws the errors that are no fault of the site: those must never become a page's outcome. */
export function rethrowOurs(error: unknown, signal: AbortSignal | undefined): void {
  signal?.throwIfAborted();
  if (isStoreOutage(error)) throw error;
}
