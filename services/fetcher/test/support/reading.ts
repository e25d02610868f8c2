import { configSchema } from "@vigie/contracts";
import { startSite } from "@vigie/scripted";
import sharp from "sharp";
import { disposed, log, testClock } from "../../../../test/support/fixtures.ts";
import { readHtml } from "../../src/html/read-html.ts";
import { createSourceReader } from "../../src/read-source.ts";

export const PAGE_URL = "https://swing.example/agenda/";

/** Converts HTML with no network. */
export function convert(html, settings = {}) {
  const defaults = { url: PAGE_URL, isEntry: true, wantsEvents: true, zone: "Europe/Zurich", maxImages: 6 };
  return readHtml(html, new URL(PAGE_URL), { ...defaults, ...settings });
}

export const textOf = async (html, settings) => (await convert(html, settings)).text;

export const agenda = (title = "Bal swing") => `<h1>Agenda</h1><p>samedi 13 mars 2027, 20h30 : ${title}</p>`;

export function picture(colour, width = 600, height = 800) {
  return sharp({ create: { width, height, channels: 3, background: colour } })
    .png()
    .toBuffer();
}

export const png = async (...args) => ({ type: "image/png", body: await picture(...args) });

/** A site on loopback and a reader for it. Each `read` is a run of its own. */
export async function readerOn(pages, { db, env = {}, fetch = {} } = {}) {
  const site = disposed(await startSite(pages));
  const clock = testClock();
  const reader = disposed(createSourceReader({ db, clock, log, env, baseDir: "." }));
  let runs = 0;
  async function read(path, settings = {}, job = {}) {
    const config = configSchema.parse({
      timezone: "Europe/Zurich",
      sources: [{ url: path.startsWith("/") ? site.url + path : path, ...settings }],
      fetch: { allowPrivate: ["127.0.0.1"], retries: 0, ...fetch },
    });
    const items = [];
    for await (const item of reader.read({
      runId: `run-${runs++}`,
      source: config.sources[0],
      config,
      dryRun: false,
      ...job,
    })) {
      items.push(item);
    }
    return items;
  }
  return { site, clock, read, one: async (...args) => (await read(...args))[0] };
}

export const redirect = (location, status = 302) => ({ status, headers: { location } });
