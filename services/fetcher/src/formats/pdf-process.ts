// Reads one PDF, in a process of its own: a crafted file can take any amount of time or memory, and a thread's
// limits do not cover buffers. It is an entry point of the build.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { extractTextItems, getDocumentProxy } from "unpdf";
import { hasDate } from "../html/date-signs.ts";
import type { PdfAnswer, PdfQuestion } from "./pdf.ts";
import { pageText } from "./pdf-text.ts";

/** With less text than this a page is a scan or a drawing; with a little more and no date, a flyer. */
const SCAN_LENGTH = 40;
const FLYER_LENGTH = 1500;

/** The main thread may never come up for air, so another one watches the memory, and whether the parent lives. */
function endBeyond(megabytes: number): void {
  const watch = `const parent = process.ppid;
    setInterval(() => {
      if (process.memoryUsage.rss() > ${megabytes}e6 || process.ppid !== parent) process.kill(process.pid, "SIGKILL");
    }, 50)`;
  new Worker(watch, { eval: true }).unref();
}

async function draw({ bytes, drawnSide }: PdfQuestion, indexes: number[]) {
  const { PDFiumLibrary } = await import("@hyzyla/pdfium");
  const document = await (await PDFiumLibrary.init()).loadDocument(bytes);
  const drawings = [];
  for (const index of indexes) {
    const page = document.getPage(index);
    const { originalWidth, originalHeight } = page.getOriginalSize();
    const { data, width, height } = await page.render({
      scale: drawnSide / Math.max(originalWidth, originalHeight),
      render: "bitmap",
    });
    if (data.some((value, at) => value !== data[at % 4])) drawings.push({ pixels: data, width, height });
  }
  return drawings;
}

async function read(question: PdfQuestion): Promise<PdfAnswer> {
  const { bytes, maxPages, maxDrawn } = question;
  const document = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  if (document.numPages > maxPages)
    return { problem: `the PDF has ${document.numPages} pages, over the limit of ${maxPages}` };
  const pages = (await extractTextItems(document)).items.map(pageText);
  const pagesWhere = (test: (text: string) => boolean) =>
    pages.flatMap((text, index) => (test(text.trim()) ? index : []));
  const scans = pagesWhere((text) => text.length < SCAN_LENGTH);
  if (scans.length > maxDrawn)
    return { problem: `the PDF has ${scans.length} scanned pages, over the limit of ${maxDrawn}` };
  const flyers = pagesWhere((text) => text.length < SCAN_LENGTH || (text.length < FLYER_LENGTH && !hasDate(text)));
  const wanted = flyers.length <= question.maxFlyers ? flyers : scans;
  return { pages, drawings: wanted.length > 0 ? await draw(question, wanted) : [] };
}

const [question] = (await once(process, "message")) as [PdfQuestion];
endBeyond(question.maxMegabytes);
const answer = await read(question).catch((error: Error) => ({
  problem: error.name === "PasswordException" ? "the PDF needs a password" : `the PDF is damaged (${error.message})`,
}));
process.send?.(answer);
