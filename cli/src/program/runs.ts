import { Argument, type Command } from "commander";
import { collect, lazily, positiveInteger } from "./action.ts";

function withRunOptions(command: Command): Command {
  return command
    .option("--force", "read pages again even if they have not changed")
    .option("--dry-run", "read and print; save no record or fingerprint, and send no mail")
    .option("--json", "print the report as JSON");
}

export function addRunCommands(program: Command): void {
  withRunOptions(program.command("run"))
    .description("read the sources once, and wait for the verdict")
    .argument("[url...]", "read these addresses in place of the configured sources")
    .option("--source <key>", "read only this source; may be repeated", collect)
    .action(lazily(async () => (await import("../commands/run.ts")).run));

  program
    .command("runs")
    .description("list the latest runs, or show each page of one")
    .argument("[run]")
    .option("--limit <count>", "how many to list", positiveInteger, 20)
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../commands/runs.ts")).runs));

  withRunOptions(program.command("replay"))
    .description("read an earlier run's pages again, with no fetching")
    .argument("<run>", "a run's id, from an alert or `vigie runs`")
    .option("--only <outcomes>", "only the pages that were, for example, unread,failed,lost")
    .action(lazily(async () => (await import("../commands/run.ts")).replay));

  program
    .command("serve")
    .description("run every service, the schedule and the web page in one process")
    .action(lazily(async () => (await import("../commands/serve.ts")).serve));

  program
    .command("service")
    .description("run one service, on NATS and Postgres")
    .addArgument(new Argument("<name>", "the service").choices(["fetcher", "extractor", "monitor", "web"]))
    .action(lazily(async () => (await import("../commands/serve.ts")).service));
}
