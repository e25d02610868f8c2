import { type Command, Option } from "commander";
import { lazily } from "./action.ts";

export function addImportCommand(program: Command): void {
  program
    .command("import")
    .description("load the calendar that you already publish, so that its events are not queued again")
    .argument("<file>", "iCalendar, CSV or JSON")
    .option("--dry-run", "list the events as they were read, and store nothing")
    .option("--json", "print the result as JSON")
    .option("--timezone <zone>", "the zone of times that name none (default: the configuration's)")
    .addOption(
      new Option("--dates <order>", "whether 01/02/2027 has the day or the month first").choices(["dmy", "mdy"]),
    )
    .option("--encoding <name>", "the file's encoding, such as windows-1252 (default: utf-8)")
    .option("--delimiter <character>", "the character between cells (default: whichever fits)")
    .action(lazily(async () => (await import("../commands/import.ts")).importFile));
}
