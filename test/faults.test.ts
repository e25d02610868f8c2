import { expect, test } from "vitest";
import { runUnderFaults } from "./support/faults.ts";

test("killing each service and server once loses nothing, and repeats only calls in flight", {
  timeout: 240_000,
}, async () => {
  const result = await runUnderFaults({ pages: 300, kills: 7, seed: 1, modelMs: 600 });
  expect(result).toMatchObject({ problems: [], unaccounted: 0, notRead: 0, recordsLost: 0, recordsDoubled: 0 });
  expect(result).toMatchObject({ repeatedWithoutCause: 0, diedByThemselves: [] });
  expect(result.mostRepeatedForOneKill).toBeLessThanOrEqual(16);
});
