import type { Command } from "commander";
import { lazily } from "./action.ts";

export function addMaintenanceCommands(program: Command): void {
  program
    .command("backup")
    .description("write all stored data to one file, even while Vigie is running")
    .argument("[file]", "where to write it, or - for standard output")
    .action(lazily(async () => (await import("../commands/backup.ts")).backup));

  program
    .command("restore")
    .description("load a backup into the embedded store or, with DATABASE_URL, into Postgres")
    .argument("<file>", "the backup, or - for standard input")
    .option("--replace", "replace what the store holds, after backing that up")
    .action(lazily(async () => (await import("../commands/backup.ts")).restore));
}
