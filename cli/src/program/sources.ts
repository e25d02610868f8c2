import type { Command } from "commander";

export function addSourceCommands(_program: Command): void {}
