import { type Env, expandEnv } from "@vigie/runtime";
import { ChannelError } from "./channel-error.ts";

const TIMEOUT_MS = 15_000;

/** The address behind a setting. It is a secret, so no error here or in `request` quotes it. */
export function addressOf(setting: string, env: Env): URL {
  const url = URL.parse(expandEnv(setting, env).trim());
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw new ChannelError("its variable does not hold a full address, starting with https://");
  }
  return url;
}

export async function request(address: URL, init: RequestInit & { headers?: Record<string, string> }): Promise<void> {
  const url = new URL(address);
  const headers = { "user-agent": "Vigie", ...init.headers } as Record<string, string>;
  // fetch refuses credentials in an address, and that is how a private ntfy topic is usually written.
  if (url.username || url.password) {
    const credentials = decodeURIComponent(`${url.username}:${url.password}`);
    headers.authorization = `Basic ${Buffer.from(credentials).toString("base64")}`;
    url.username = url.password = "";
  }
  const response = await fetch(url, { ...init, headers, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(
    (error: Error & { cause?: { code?: string } }) => {
      const why = error.name === "TimeoutError" ? `${TIMEOUT_MS / 1000} s passed` : error.cause?.code;
      throw new ChannelError(`the server could not be reached${why ? ` (${why})` : ""}`);
    },
  );
  // An error page often repeats the path that was asked for, so the body is not read.
  await response.body?.cancel();
  if (response.ok) return;
  throw new ChannelError(`the server answered HTTP ${response.status}`, [400, 413, 422].includes(response.status));
}
