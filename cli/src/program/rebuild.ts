import type { Command } from "commander";
import { lazily } from "./action.ts";

export function addRebuildCommand(program: Command): void {
  program
    .command("rebuild")
    .description("count the runs again from the stream of events; calls no model and sends no alert")
    .option("--json", "print the result as JSON")
    .action(lazily(async () => (await import("../commands/rebuild.ts")).rebuild));
}
