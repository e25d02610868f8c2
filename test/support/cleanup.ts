// Tests and benchmarks share their fixtures, and each says here when they are to be cleaned up.
let register = null;

export function cleanUpWith(registration) {
  register = registration;
}

export function onCleanup(cleanup) {
  register(async () => void (await cleanup()));
}
