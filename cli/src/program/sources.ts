import type { Command } from "commander";
import { collect, lazily } from "./action.ts";

export function addSourceCommands(program: Command): void {
  program
    .command("probe")
    .description("show what a model would be given for an address, and at what price; calls no model")
    .argument("<url>", "an address, or the key of a source")
    .option("--select <selector>", "read only this part of the page (repeatable)", collect)
    .option("--ignore <selector>", "leave this part out (repeatable)", collect)
    .option("--follow <pattern>", 'also read the links that match, such as "/events/*" (repeatable)', collect)
    .option("--render", "run the page's scripts in Chromium first")
    .option("--markup <mode>", "beside, only or ignore")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../commands/probe.ts")).probe));
}
