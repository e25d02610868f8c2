import { type Command, InvalidArgumentError } from "commander";

export interface GlobalOptions {
  config?: string;
}

/** A command's work. It is given its arguments and all options, and returns the exit status. */
export type Action<Options> = (args: string[], options: Options & GlobalOptions) => Promise<number>;

/** For `.action(lazily(async () => (await import("../commands/run.ts")).run))`. */
export function lazily<Options>(load: () => Promise<Action<Options>>) {
  return async function (this: Command): Promise<void> {
    const action = await load();
    process.exitCode = await action(this.args, this.optsWithGlobals() as Options & GlobalOptions);
  };
}

/** For an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function positiveInteger(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(value);
}
