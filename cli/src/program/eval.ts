import type { Command } from "commander";
import { collect, lazily } from "./action.ts";

export function addEvalCommand(program: Command): void {
  program
    .command("eval")
    .description("have each provider read pages whose records are known, and show its precision, recall and cost")
    .argument("<folder>", "pages, each beside its NAME.expected.yaml")
    .option("--provider <name>", "only this provider; may be repeated", collect)
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../commands/eval.ts")).evaluate));
}
