import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { sha256 } from "@vigie/contracts";
import { accepts } from "hono/accepts";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { WebContext } from "../context.ts";
import { pageNumberSchema } from "../ui/parts.tsx";
import { type Edition, editions } from "./edition.ts";
import type { CalendarSettings } from "./icalendar.ts";
import { comingYear } from "./item.ts";

const CACHE_BYTES = 32 * 1024 * 1024;

const querySchema = z.object({ lang: z.enum(["en", "fr"]).optional(), page: pageNumberSchema });

type Writer = (edition: Edition, settings: CalendarSettings, page: number) => string;

interface Answer {
  plain: Uint8Array<ArrayBuffer>;
  zipped: Uint8Array<ArrayBuffer>;
  tag: string;
}

async function answerOf(text: string): Promise<Answer> {
  const plain = Buffer.from(text);
  const zipping = promisify(gzip)(plain, { level: 1 });
  return { plain, tag: `"${sha256(plain).slice(0, 32)}"`, zipped: new Uint8Array(await zipping) };
}

/** Anyone may ask, so each answer is written once for each edition, however many ask at once. */
export function keptAnswers() {
  const presentEdition = editions();
  const answers = new LRUCache<string, Answer, () => string>({
    max: 100,
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ plain, zipped }) => plain.length + zipped.length,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: write }) => answerOf(write()),
  });
  return async (c: WebContext, type: string, write: Writer) => {
    const { now, root, path, config } = c.env;
    const { timezone } = config;
    const { lang: locale = config.locale, page } = querySchema.parse(c.req.query());
    const window = comingYear({ now, timezone });
    const settings = { title: config.web.title ?? "Agenda", locale, timezone, root, window };
    const edition = await presentEdition(c.env);
    const key = JSON.stringify([
      edition.day,
      edition.sequence,
      path,
      path === "/agenda" && page,
      settings,
      config.locale,
    ]);
    const { plain, zipped, tag } = await answers.forceFetch(key, { context: () => write(edition, settings, page) });

    // The tag is weak, since it stands for both encodings.
    const headers = { "Cache-Control": "no-cache", ETag: `W/${tag}`, Vary: "Accept-Encoding" };
    if (c.req.header("if-none-match")?.includes(tag)) return c.body(null, 304, headers);
    c.header("Content-Type", `${type}; charset=utf-8`);
    const encoding = accepts(c, { header: "Accept-Encoding", supports: ["gzip"], default: "identity" });
    if (encoding === "gzip") c.header("Content-Encoding", encoding);
    return c.body(encoding === "gzip" ? zipped : plain, 200, headers);
  };
}
