import { Unreachable } from "../unreachable.ts";
import { type Exchange, header, type Reply } from "./transport.ts";

export const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export class BadRedirect extends Unreachable {}

export const tooManyRedirects = () => new BadRedirect(`over the limit of ${MAX_REDIRECTS} redirects; they may loop`);

function targetOf(location: string, from: URL): URL {
  // Header bytes arrive as Latin-1, and servers write accents in them as UTF-8.
  const escaped = location.replace(/[\x80-\xff]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
  const target = URL.parse(escaped.replace(/^webcal:/i, "https:"), from.href);
  if (target && /^https?:$/.test(target.protocol)) return target;
  throw new BadRedirect(`redirects to something that is not a web address: ${location.slice(0, 100)}`);
}

/** Some sites set a cookie and redirect until it comes back, so cookies last for one chain, each with its origin. */
export async function followRedirects(first: Exchange, send: (exchange: Exchange) => Promise<Reply>): Promise<Reply> {
  const jars = new Map<string, Map<string, string>>();
  let exchange = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const reply = await send(exchange);
    const location = header(reply, "location");
    if (!REDIRECTS.has(reply.status) || location === undefined) return reply;
    const jar = jars.get(reply.url.origin) ?? new Map<string, string>();
    jars.set(reply.url.origin, jar);
    for (const line of [reply.headers["set-cookie"] ?? []].flat()) {
      const [pair = ""] = line.split(";");
      jar.set(pair.split("=")[0] ?? "", pair);
    }
    const url = targetOf(location, reply.url);
    const { cookie, authorization, ...anonymous } = first.headers;
    const cookies = [...(jars.get(url.origin)?.values() ?? [])].join("; ");
    const headers = {
      ...(url.origin === first.url.origin ? first.headers : anonymous),
      ...(cookies && { cookie: cookies }),
    };
    exchange = reply.status >= 307 ? { ...exchange, url, headers } : { url, headers };
  }
  throw tooManyRedirects();
}
