/** An error and its causes in one line: "fetch failed" alone tells nobody what to do. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const cause = error instanceof AggregateError ? error.errors[0] : error.cause;
  const inner = cause === undefined ? "" : describeError(cause);
  if (inner === "" || error.message.includes(inner)) return error.message || error.name;
  return error.message ? `${error.message}: ${inner}` : inner;
}
