import type { Command } from "commander";
import { lazily } from "./action.ts";

export function addProviderCommands(program: Command): void {
  program
    .command("costs")
    .description("show the month's spend by day, source and model, with a projection and advice")
    .option("--month <YYYY-MM>", "another month than the present one")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../commands/costs.ts")).costs));

  program
    .command("doctor")
    .description("check the configuration, database, bus and mail, and have each provider read a test page")
    .option("--alert", "also send a test alert to each channel")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../commands/doctor.ts")).doctor));
}
