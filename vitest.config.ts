import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,services}/*/test/**/*.test.ts", "{cli/test,test}/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/setup.ts",
    // Most tests wait on servers and child processes, so even a small machine can run a few files at once.
    maxWorkers: 3,
    testTimeout: 120_000,
    hookTimeout: 45_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
  },
});
