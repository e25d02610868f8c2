import { sourceUrl } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { type AnyNode, hasChildren, isTag, isText } from "domhandler";
import { decodeText } from "./formats/decode.ts";
import { parseMarkup } from "./html/parse.ts";
import { replyProblem } from "./net/problems.ts";
import { header } from "./net/transport.ts";
import { createWeb } from "./net/web.ts";
import type { ReaderDeps, SourceReader } from "./source-reader.ts";
import { rethrowOurs, Unreachable } from "./unreachable.ts";

function textOf(node: AnyNode): string {
  if (isText(node)) return node.data.replace(/[\s\0]+/g, " ");
  const name = isTag(node) ? node.name : "";
  if (!hasChildren(node) || /^(script|style|title|nav)$/.test(name)) return "";
  const text = node.children.map(textOf).join("");
  if (/^h\d$/.test(name)) return `\n${"#".repeat(Number(name[1]))} ${text}\n`;
  return /^(p|div|li|tr|br|article)$/.test(name) ? `\n${text}\n` : text;
}

export function createSourceReader(deps: ReaderDeps): SourceReader {
  const web = createWeb(deps);
  return {
    async *read(job) {
      const url = sourceUrl(job.source);
      try {
        const reply = await web.forJob(job).fetch({ url: new URL(url), headers: {}, obeyRobots: true });
        const problem = replyProblem(reply);
        if (problem) throw new Unreachable(problem);
        const lines = textOf(parseMarkup(decodeText(reply.body, header(reply, "content-type")))).split("\n");
        const text = lines.flatMap((line) => line.trim() || []).join("\n\n");
        yield { kind: "page", url, snapshot: { text, images: [] }, images: [], fetchedAt: deps.clock(), notes: [] };
      } catch (error) {
        rethrowOurs(error, job.signal);
        yield { kind: "unreachable", url, reason: describeError(error), notes: [] };
      }
    },
    close: web.close,
  };
}
