import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { sourceUrl, UsageError } from "@vigie/contracts";
import { createHttpCache, createRenderer, type JobWeb, type PageResult, pageReader } from "@vigie/fetcher";
import type { Setup } from "../../setup/setup.ts";
import type { Folder, LabelledPage } from "./folder.ts";

export interface ConvertedPage extends LabelledPage {
  item: PageResult["item"];
}

/** The folder stands in for the web, so that a saved page gives the same text every time and contacts nobody. */
function webOf({ path, files }: Folder, page: LabelledPage): JobWeb {
  function fileAt(url: URL): string | undefined {
    if (url.href === new URL(sourceUrl(page.source)).href) return page.file;
    const wanted = percentDecoded(url.pathname);
    return files.filter((file) => wanted.endsWith(`/${file}`)).sort((a, b) => b.length - a.length)[0];
  }
  return {
    userAgent: "",
    async fetch({ url }) {
      const file = fileAt(url);
      if (!file) return { url, status: 404, headers: {}, body: Buffer.alloc(0) };
      const headers = /\.html?$/i.test(file) ? { "content-type": "text/html" } : {};
      return { url, status: 200, headers, body: await readFile(join(path, file)) };
    },
  };
}

/** Turns each page into what a model is given, as the fetcher does. */
export async function convertPages(setup: Setup, folder: Folder, runId: string): Promise<ConvertedPage[]> {
  const { config, clock } = setup;
  const tools = { cache: createHttpCache(setup), renderer: createRenderer(setup), clock };
  const converted: ConvertedPage[] = [];
  for (const page of folder.pages) {
    const { source } = page;
    const read = pageReader({ runId, source, config, dryRun: true }, { ...tools, web: webOf(folder, page) });
    const { item } = await read(sourceUrl(source), true);
    if (item.kind === "page" && item.snapshot.events)
      throw new UsageError(`${page.file} is read by a parser, so it says nothing of a model; take it out.`);
    converted.push({ ...page, item });
  }
  return converted;
}
