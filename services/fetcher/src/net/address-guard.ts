import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { Unreachable } from "../unreachable.ts";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");
/** Names that only a private network gives a meaning to. */
const INTERNAL_NAME = /^[^.]+\.?$|\.(localhost|local|localdomain|internal|intranet|lan|home|corp|arpa|svc)\.?$/;

/** An IPv6 address that stands for an IPv4 one is judged as that one. */
function parse(text: string): Address {
  const address = ipaddr.process(text);
  return address.kind() === "ipv6" && address.match(NAT64)
    ? ipaddr.fromByteArray(address.toByteArray().slice(12))
    : address;
}

function within(address: Address, entry: string): boolean {
  if (!entry.includes("/")) return parse(entry).toNormalizedString() === address.toNormalizedString();
  const range = ipaddr.parseCIDR(entry);
  return range[0].kind() === address.kind() && address.match(range);
}

/** True for a public address, and for one that `allowPrivate` lists. */
export function isAllowedAddress(text: string, allowPrivate: readonly string[]): boolean {
  const address = parse(text);
  const isPublic = address.range() === "unicast" && (address.kind() === "ipv4" || address.match(GLOBAL_IPV6));
  return isPublic || allowPrivate.some((entry) => within(address, entry));
}

export interface AddressGuard {
  /** For sockets: the addresses that are checked are the very ones connected to, so DNS cannot change its answer. */
  lookup: LookupFunction;
  /** Covers what `lookup` never sees: an address written in figures, and a name that goes to a proxy. */
  check(url: URL, proxied: boolean): Promise<void>;
}

export function addressGuard(allowPrivate: readonly string[]): AddressGuard {
  const refusal = (what: string) =>
    new Unreachable(`refused: ${what} is a private address; if it is meant to be read, add it to fetch.allowPrivate`);

  async function resolve(host: string) {
    const found = await lookup(host, { all: true });
    const allowed = found.filter(({ address }) => isAllowedAddress(address, allowPrivate));
    const refused = found.find((entry) => !allowed.includes(entry));
    return { allowed, error: refused && refusal(`${host} (${refused.address})`) };
  }

  return {
    lookup(host, options, done) {
      resolve(host).then(
        ({ allowed, error }) => {
          const [first] = allowed;
          if (!first) done(error ?? refusal(host), []);
          else if (options.all) done(null, allowed);
          else done(null, first.address, first.family);
        },
        (error) => done(error, []),
      );
    },
    async check(url, proxied) {
      const host = url.hostname.replace(/^\[|\]$/g, "");
      if (isIP(host)) {
        if (!isAllowedAddress(host, allowPrivate)) throw refusal(host);
      } else if (proxied) {
        // The proxy may pick any of the addresses. Where only it can resolve names, the name is all there is to judge.
        const { error } = await resolve(host).catch(() => ({ error: INTERNAL_NAME.test(host) && refusal(host) }));
        if (error) throw error;
      }
    },
  };
}
