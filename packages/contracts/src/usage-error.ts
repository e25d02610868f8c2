/** A mistake in a command or a configuration. The message names the cause and the fix; the command exits 2. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}
