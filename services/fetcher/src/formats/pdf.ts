import { fork } from "node:child_process";
import pLimit from "p-limit";
import { tidy } from "../html/line-buffer.ts";
import { MAX_SIDE, scaleDrawing } from "../images/scale.ts";
import { type Reading, type ReadSettings, readingOf } from "../reading.ts";
import { Unreachable } from "../unreachable.ts";

const LIMITS = { maxPages: 100, maxDrawn: 20, maxMegabytes: 700, drawnSide: MAX_SIDE };
const MAX_SECONDS = 30;

export type PdfQuestion = typeof LIMITS & { bytes: Uint8Array; maxFlyers: number };

export type PdfAnswer =
  { pages: string[]; drawings: { pixels: Uint8Array; width: number; height: number }[] } | { problem: string };

const inTurn = pLimit(2);

function askProcess(question: PdfQuestion, signal: AbortSignal | undefined): Promise<PdfAnswer> {
  return new Promise((resolve, reject) => {
    const program = new URL("./pdf-process.js", import.meta.url);
    const child = fork(program, {
      serialization: "advanced",
      stdio: "ignore",
      execArgv: [],
      env: {},
      signal,
      killSignal: "SIGKILL",
    });
    const finish = (answer: PdfAnswer) => {
      clearTimeout(timer);
      child.kill("SIGKILL");
      resolve(answer);
    };
    const timer = setTimeout(finish, MAX_SECONDS * 1000, {
      problem: `the PDF is over the limit of ${MAX_SECONDS} s to read`,
    });
    child.on("message", finish).on("error", reject);
    child.on("exit", (code) => {
      const why =
        code === null
          ? `is over the limit of ${LIMITS.maxMegabytes} MB of memory`
          : `stopped its reader (status ${code})`;
      finish({ problem: `the PDF ${why}` });
    });
    child.send(question);
  });
}

/** A block a page. Pages that have no text to give are drawn, for the model to look at. */
export async function readPdf(bytes: Buffer, { maxImages }: ReadSettings, signal?: AbortSignal): Promise<Reading> {
  const answer = await inTurn(() => askProcess({ ...LIMITS, bytes, maxFlyers: maxImages }, signal));
  if ("problem" in answer) throw new Unreachable(answer.problem);
  const pages = answer.pages.map((page) =>
    page
      .split("\n")
      .flatMap((line) => tidy(line).trim() || [])
      .join("\n"),
  );
  const text = pages.filter(Boolean).join("\n\n");
  const images = await Promise.all(answer.drawings.map(scaleDrawing));
  if (text === "" && images.length === 0) throw new Unreachable("the PDF's pages are blank");
  return readingOf("pdf", { text, images });
}
