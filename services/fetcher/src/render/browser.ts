import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describeError, type Env, type Logger } from "@vigie/runtime";
import type { Browser } from "playwright-core";
import { Unreachable } from "../unreachable.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const MAC_APPS = ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
/** The browser is given no key or password of ours. */
const PASSED_ON = /^(?:PATH|HOME|TMPDIR|LANG|TZ|LD_LIBRARY_PATH|FONTCONFIG_\w+|XDG_\w+)$/;

/**
 * The browser has no network of its own: every host, in figures or not, fails to resolve. What a page asks for is
 * fetched by Vigie through the address guard, and what cannot be intercepted, such as a WebSocket, goes nowhere.
 */
const ARGUMENTS = [
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--no-proxy-server",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-background-networking",
  "--disable-quic",
  "--js-flags=--max-old-space-size=512",
];

function findChromium(env: Env): string {
  if (env.CHROMIUM_PATH && !existsSync(env.CHROMIUM_PATH))
    throw new Unreachable(`CHROMIUM_PATH names no file: ${env.CHROMIUM_PATH}`);
  const onPath = (env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const path = env.CHROMIUM_PATH ?? [...onPath, ...MAC_APPS].find((candidate) => existsSync(candidate));
  if (path) return path;
  throw new Unreachable("render: true needs Chromium; install it, set CHROMIUM_PATH, or use the image that has it");
}

export async function launchBrowser(env: Env, log: Logger): Promise<Browser> {
  const executablePath = findChromium(env);
  const { chromium } = await import("playwright-core");
  const launch = (chromiumSandbox: boolean) =>
    chromium.launch({
      executablePath,
      chromiumSandbox,
      args: ARGUMENTS,
      env: Object.fromEntries(Object.entries(env).filter(([name]) => PASSED_ON.test(name))),
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  try {
    return await launch(true);
  } catch (error) {
    if (!/sandbox/i.test(describeError(error))) throw error;
    log.warn("Chromium's sandbox is not available to root or in most containers; running without it");
    return launch(false);
  }
}
