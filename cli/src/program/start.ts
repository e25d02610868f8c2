import type { Command } from "commander";

export function addStartCommands(_program: Command): void {}
