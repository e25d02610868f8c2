import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";

const MAX_FAILURES = 10;
const WINDOW_MS = 15 * 60_000;

/**
 * Who is asking. Each trusted proxy appended the address it saw, so only that many entries, from the right, are
 * not the client's own invention. An IPv6 client is its /64, since it may pick any address in it.
 */
export function clientOf(peer: string, forwardedFor: string | undefined, proxies: number): string {
  const hops = [...(forwardedFor?.split(",") ?? []), peer].map((hop) => hop.trim());
  const named = hops.at(-1 - proxies) ?? peer;
  if (!ipaddr.isValid(named)) return peer;
  const address = ipaddr.process(named);
  return address.kind() === "ipv4" ? address.toString() : address.toByteArray().slice(0, 8).join(".");
}

export type Attempt = { kind: "right" } | { kind: "wrong" } | { kind: "limited"; retryAfterSeconds: number };

/**
 * Returns a function that judges one guess. It is synchronous, so guesses sent together are all counted; and a limited
 * client's guess is not looked at, or the answer would still tell right from wrong.
 */
export function limitedAttempts(): (client: string, now: Date, isRight: () => boolean) => Attempt {
  const failures = new LRUCache<string, number[]>({ max: 50_000 });
  return (client, now, isRight) => {
    const recent = (failures.get(client) ?? []).filter((time) => time > now.getTime() - WINDOW_MS);
    if (recent.length >= MAX_FAILURES) {
      return {
        kind: "limited",
        retryAfterSeconds: Math.ceil((Math.min(...recent) + WINDOW_MS - now.getTime()) / 1000),
      };
    }
    if (isRight()) return { kind: "right" };
    failures.set(client, [...recent, now.getTime()]);
    return { kind: "wrong" };
  };
}
