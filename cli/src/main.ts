#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { addEvalCommand } from "./program/eval.ts";
import { addImportCommand } from "./program/import.ts";
import { addMaintenanceCommands } from "./program/maintenance.ts";
import { addProviderCommands } from "./program/providers.ts";
import { addRebuildCommand } from "./program/rebuild.ts";
import { addRecordCommands } from "./program/records.ts";
import { addRunCommands } from "./program/runs.ts";
import { addSourceCommands } from "./program/sources.ts";
import { addStartCommands } from "./program/start.ts";

// Node 20 optimises code so eagerly that a quarter of a large run's processor time went to the compiler, most of it for
// PGlite. Later versions have other settings, and better defaults.
if (process.versions.node.startsWith("20.")) {
  setFlagsFromString(
    "--interrupt-budget=600000 --max-inlined-bytecode-size-cumulative=150 --wasm-tiering-budget=30000000",
  );
}

// The files under program/ only declare commands. Each loads its work when it is called, which keeps --help instant.
const program = new Command("vigie")
  .description("Reads web pages on a schedule, has a language model extract records, and queues them for review.")
  .version(manifest.version)
  .option("-c, --config <file>", "the configuration (default: vigie.yaml)")
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

program.commandsGroup("Starting:");
addStartCommands(program);
addSourceCommands(program);
addImportCommand(program);
program.commandsGroup("Reading:");
addRunCommands(program);
program.commandsGroup("Reviewing:");
addRecordCommands(program);
program.commandsGroup("Upkeep:");
addProviderCommands(program);
addEvalCommand(program);
addMaintenanceCommands(program);
addRebuildCommand(program);
program.helpCommand("help [command]", "show a command's options");

// A reader that has seen enough, as `head` has, is not a failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else process.exitCode = (await import("./terminal/report-error.ts")).reportError(error);
}
