import type { Command } from "commander";
import { lazily } from "./action.ts";

export function addStartCommands(program: Command): void {
  program
    .command("init")
    .description("write a first vigie.yaml and .env here")
    .argument("[url...]", "pages to start with")
    .action(lazily(async () => (await import("../commands/init.ts")).init));

  program
    .command("demo")
    .description("watch four days of work on sample sites, with no key and no network")
    .action(lazily(async () => (await import("../commands/demo.ts")).demo));
}
