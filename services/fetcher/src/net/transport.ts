import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import type { FetchConfig } from "@vigie/contracts";
import type { Env } from "@vigie/runtime";
import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { Unreachable } from "../unreachable.ts";
import { addressGuard } from "./address-guard.ts";

export interface Exchange {
  url: URL;
  method?: string;
  headers: Record<string, string>;
  body?: Buffer;
}

export interface Reply {
  url: URL;
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** Decompressed. */
  body: Buffer;
}

export function header(reply: Reply, name: string): string | undefined {
  const value = reply.headers[name];
  return Array.isArray(value) ? value.at(-1) : value;
}

/** One guarded request at a time, with no redirect or retry. */
export interface Transport {
  send(exchange: Exchange, limits: FetchConfig, signal?: AbortSignal): Promise<Reply>;
  close(): Promise<void>;
}

const tooLarge = ({ maxMegabytes }: FetchConfig) =>
  new Unreachable(`over the size limit of ${maxMegabytes} MB (fetch.maxMegabytes)`);

const isGzip = (body: Buffer) => body[0] === 0x1f && body[1] === 0x8b;

async function decompress(body: Buffer, encoding: unknown, limits: FetchConfig): Promise<Buffer> {
  const options = { maxOutputLength: Math.ceil(limits.maxMegabytes * 1e6) };
  try {
    let plain = body;
    if (body.length > 0 && encoding === "br") plain = await promisify(brotliDecompress)(body, options);
    else if (body.length > 0 && (encoding === "deflate" || isGzip(body))) plain = await promisify(unzip)(body, options);
    // A sitemap.xml.gz may be compressed once more for the journey.
    return isGzip(plain) ? await promisify(unzip)(plain, options) : plain;
  } catch (error) {
    throw error instanceof RangeError ? tooLarge(limits) : new Unreachable("the answer is damaged", { cause: error });
  }
}

async function receive(body: Dispatcher.ResponseData["body"], limits: FetchConfig): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > limits.maxMegabytes * 1e6) throw tooLarge(limits);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

/** Connections are pooled, so a transport serves one `allowPrivate` list only. */
export function createTransport(allowPrivate: readonly string[], env: Env): Transport {
  const guard = addressGuard(allowPrivate);
  const proxy = (name: string) => {
    const value = env[name] ?? env[name.toUpperCase()] ?? "";
    return value === "" || value.includes("://") ? value : `http://${value}`;
  };
  const [httpProxy, httpsProxy] = [proxy("http_proxy"), proxy("https_proxy")];
  const proxied = httpProxy !== "" || httpsProxy !== "";
  // One deadline covers the whole request, so undici's own are off. Some sites send very long policy headers.
  const options = {
    connect: { lookup: guard.lookup, autoSelectFamily: true },
    headersTimeout: 0,
    bodyTimeout: 0,
    maxHeaderSize: 131_072,
  };
  const noProxy = env.no_proxy ?? env.NO_PROXY ?? "";
  const agent = proxied
    ? new EnvHttpProxyAgent({ ...options, httpProxy, httpsProxy, noProxy, proxyTunnel: false })
    : new Agent(options);

  async function exchangeWith(
    { url, method = "GET", headers, body }: Exchange,
    limits: FetchConfig,
    signal: AbortSignal,
  ) {
    await guard.check(url, proxied);
    const response = await agent.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method,
      headers: { ...headers, "accept-encoding": "gzip, br" },
      body,
      signal,
    });
    const bytes = await receive(response.body, limits);
    const plain = await decompress(bytes, response.headers["content-encoding"], limits);
    return { url, status: response.statusCode, headers: response.headers, body: plain };
  }

  return {
    send(exchange, limits, signal) {
      signal?.throwIfAborted();
      const request = new AbortController();
      return new Promise((resolve, reject) => {
        // Rejecting here too, since an abort is not noticed during a DNS query or a connection attempt.
        const abort = (reason: unknown) => {
          request.abort(reason);
          reject(reason);
        };
        const stop = () => abort(signal?.reason);
        const { timeoutSeconds } = limits;
        const timer = setTimeout(
          () => abort(new Unreachable(`timed out at the limit of ${timeoutSeconds} s (fetch.timeoutSeconds)`)),
          timeoutSeconds * 1000,
        );
        signal?.addEventListener("abort", stop);
        exchangeWith(exchange, limits, request.signal)
          .then(resolve, reject)
          .finally(() => {
            clearTimeout(timer);
            signal?.removeEventListener("abort", stop);
          });
      });
    },
    close: () => agent.destroy(),
  };
}
