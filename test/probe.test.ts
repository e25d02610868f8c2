import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { startSite } from "@vigie/scripted";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { agenda, png } from "../services/fetcher/test/support/reading.ts";
import { spawnVigie } from "./support/command.ts";
import { disposed, temporaryFolder } from "./support/fixtures.ts";

async function probing(pages) {
  const [site, cwd] = [disposed(await startSite(pages)), temporaryFolder()];
  const provider = `{ name: claude, api: anthropic, model: m, baseUrl: "${site.url}/model", price: { input: 2, output: 10 } }`;
  writeFileSync(join(cwd, "vigie.yaml"), `providers: [${provider}]\nfetch: { allowPrivate: [127.0.0.1] }`);
  const env = { ANTHROPIC_API_KEY: "dummy-anthropic-key" };
  return { site, probe: (path, ...args) => spawnVigie(["probe", site.url + path, ...args], { cwd, env }).ended };
}

/** A PDF with one page for each content stream. */
function pdf(...contents) {
  const font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${contents.length} /Kids [${contents.map((_, n) => `${3 + 2 * n} 0 R`).join(" ")}] >>`,
    ...contents.flatMap((content, n) => {
      const packed = deflateSync(content).toString("latin1");
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] ${font} /Contents ${4 + 2 * n} 0 R >>`,
        `<< /Length ${packed.length} /Filter /FlateDecode >>\nstream\n${packed}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((object, n) => `${n + 1} 0 obj\n${object}\nendobj\n`).join("");
  return { type: "application/pdf", body: Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF`, "latin1") };
}

test("probe shows the text, its price, the feeds and markup found and an entry to paste, and calls no model", async () => {
  const head = `<link rel="alternate" type="text/calendar" href="/all.ics">
    <script type="application/ld+json">{"@type":"Event","name":"Gala","startDate":"2027-04-03"}</script>`;
  const { site, probe } = await probing({
    "/a": `${head}${agenda("Bal \u202eswing")}<img src="/p.png"><p class="ad">Pub</p>`,
    "/p.png": await png("red"),
  });
  const [shown, { json }] = await Promise.all([probe("/a"), probe("/a", "--ignore", ".ad", "--json")]);
  expect(shown.code).toBe(0);
  for (const part of [
    "20h30 : Bal  swing",
    "600×800",
    "1 event in json-ld",
    `${site.url}/all.ics`,
    "$0.0",
    "sources:",
  ]) {
    expect(shown.stdout).toContain(part);
  }
  expect(json.pages[0].text).not.toContain("Pub");
  expect(json.price.usd).toBeCloseTo((2 * json.tokens.input + 10 * json.tokens.output) / 1e6, 8);
  expect(parse(json.entry).sources).toEqual([{ key: "127.0.0.1", url: `${site.url}/a`, ignore: [".ad"] }]);
  expect(site.hits.filter((path) => path.startsWith("/model"))).toEqual([]);
});

test("probe exits 1 for a wall and 2 for a mistake", async () => {
  const { probe } = await probing({ "/app": '<div id="root"></div><script src="/a.js"></script>' });
  const [wall, mistake] = await Promise.all([probe("/app"), probe("/app", "--select", "a[")]);
  expect(wall).toMatchObject({ code: 1, stdout: expect.stringContaining("set render: true") });
  expect(mistake).toMatchObject({ code: 2, stderr: expect.stringContaining("not a CSS selector") });
});

test("a PDF gives its shadowed text once, and a picture of each scanned page; a broken or oversized one is unreachable", async () => {
  const line = "Samedi 13 mars 2027, 20h30 : Bal swing au bord du lac";
  const scan = "q 600 0 0 800 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 00ffff00> EI Q";
  const { probe } = await probing({
    "/": ["flyer", "long", "broken"].map((name) => `<a href="/${name}.pdf">${name}</a>`).join(" "),
    "/flyer.pdf": pdf(`BT /F 12 Tf 50 700 Td (${line}) Tj ET BT /F 12 Tf 49.5 700.5 Td (${line}) Tj ET`, scan, ""),
    "/long.pdf": pdf(...Array(101).fill("")),
    "/broken.pdf": { body: "%PDF-1.4 and no more" },
  });
  const { json } = await probe("/", "--follow", "*.pdf", "--json");
  expect(json.pages.slice(1)).toMatchObject([
    { format: "pdf", text: line, images: [{ mediaType: "image/jpeg", height: 1265 }] },
    { reason: "the PDF has 101 pages, over the limit of 100" },
    { reason: expect.stringContaining("damaged") },
  ]);
});
