import { FLAG_CODES, STATUSES } from "@vigie/records/record";
import { type Command, InvalidArgumentError, Option } from "commander";
import { lazily } from "./action.ts";

const moderation = () => import("../commands/records/moderate.ts");
const views = () => import("../commands/records/show.ts");
const status = (description: string) => new Option("--status <status>", description).choices(STATUSES);

function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

export function addRecordCommands(program: Command): void {
  const command = (usage: string, description: string) =>
    program.command(usage).description(description).option("--json", "print JSON");

  command("records", "list records, soonest first")
    .addOption(new Option("--csv", "print CSV").conflicts("json"))
    .addOption(status("only this status"))
    .option("--needs-review", "only pending records, waiting revisions and new flags")
    .option("--upcoming", "leave out events that have ended")
    .option("--source <key>", "only this source")
    .option("--task <name>", "only this task")
    .addOption(new Option("--flag <code>", "only records with this flag").choices(["any", ...FLAG_CODES]))
    .option("--search <words>", "only records with these words")
    .option("--limit <count>", "at most so many (default: 200 in a table, else all)", count)
    .action(lazily(async () => (await import("../commands/records/list.ts")).records));
  command("show <id>", "show a record with its evidence, flags, waiting revision and history").action(
    lazily(async () => (await views()).show),
  );
  command("agenda", "list occurrences, with recurrences expanded and cancelled ones left out")
    .option("--from <date>", "the first day (default: today)")
    .option("--to <date>", "the day after the last (default: a year later)")
    .addOption(status("only this status (default: pending and published)"))
    .action(lazily(async () => (await import("../commands/records/agenda.ts")).agenda));

  command("approve <id...>", "publish records, with their waiting revisions").action(
    lazily(async () => (await moderation()).approve),
  );
  command("reject <id...>", "reject records, which later readings do not bring back")
    .option("--all-like-this", "also the same title's future dates on that source")
    .addOption(
      new Option("--revision", "only the waiting revision; the published version stays").conflicts("allLikeThis"),
    )
    .action(lazily(async () => (await moderation()).reject));
  command("edit <id> <name=value...>", "set fields, which no reading then changes; name= removes one").action(
    lazily(async () => (await moderation()).edit),
  );
  command("merge <id> <into>", "merge a duplicate into the record to keep").action(
    lazily(async () => (await moderation()).merge),
  );
  command("reopen <id...>", "make records pending again").action(lazily(async () => (await moderation()).reopen));
  command("history", "list the latest decisions")
    .option("--limit <count>", "at most so many (default: 50)", count)
    .action(lazily(async () => (await views()).history));
  command("undo [decision]", "take back a decision (default: the latest)").action(
    lazily(async () => (await moderation()).undo),
  );
  program
    .command("purge <source>")
    .description("delete a source's records, so that the next run reads it afresh")
    .option("--yes", "really delete")
    .action(lazily(async () => (await import("../commands/records/purge.ts")).purge));
}
