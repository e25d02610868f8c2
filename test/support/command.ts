import { spawn } from "node:child_process";
import { once } from "node:events";

/** Starts the real program. Nothing of the caller's environment is passed on, so no real key or host can be used. */
export function spawnVigie(args, { cwd, env = {}, program = process.env.VIGIE_TEST_PROGRAM, nodeArgs = [] }) {
  const child = spawn(process.execPath, [...nodeArgs, program, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  /** `{ code, stdout, stderr, json }` */
  const ended = once(child, "close").then(([code]) => ({
    code,
    ...output,
    get json() {
      if (output.stdout === "") throw new Error(`vigie ${args.join(" ")} printed nothing:\n${output.stderr}`);
      return JSON.parse(output.stdout);
    },
  }));
  const signal = (name) => {
    child.kill(name);
    return ended;
  };
  return {
    child,
    output,
    ended,
    kill: () => signal("SIGKILL"),
    terminate: () => signal("SIGTERM"),
    /** For `serve` and `service`: resolves to the HTTP address once the process is at work. */
    ready: () =>
      new Promise((resolve, reject) => {
        const check = () => {
          const url = /"url":"([^"]+)","msg":"ready"/.exec(output.stderr)?.[1];
          if (!url) return;
          child.stderr.off("data", check);
          resolve(url);
        };
        child.stderr.on("data", check);
        check();
        ended.then(({ code }) => reject(new Error(`vigie ${args.join(" ")} exited ${code}:\n${output.stderr}`)));
      }),
  };
}
