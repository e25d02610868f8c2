import { type Document, DomHandler } from "domhandler";
import { Parser } from "htmlparser2";
import { Unreachable } from "../unreachable.ts";

const MAX_DEPTH = 1000;
const MAX_ELEMENTS = 300_000;
const MAX_PARSE_SECONDS = 5;
const CHUNK_LENGTH = 1_000_000;

class BoundedHandler extends DomHandler {
  private elements = 0;

  override onopentag(name: string, attributes: Record<string, string>): void {
    if (this.tagStack.length > MAX_DEPTH) throw new Unreachable(`over the nesting limit of ${MAX_DEPTH} elements`);
    if (++this.elements > MAX_ELEMENTS) throw new Unreachable(`over the limit of ${MAX_ELEMENTS} elements`);
    super.onopentag(name, attributes);
  }
}

/** The tree is shallow enough for every later walk to recurse. */
export function parseMarkup(text: string, { xmlMode = false } = {}): Document {
  const handler = new BoundedHandler(undefined, { xmlMode });
  const parser = new Parser(handler, { xmlMode });
  const deadline = performance.now() + MAX_PARSE_SECONDS * 1000;
  for (let at = 0; at < text.length; at += CHUNK_LENGTH) {
    if (performance.now() > deadline) throw new Unreachable(`over the limit of ${MAX_PARSE_SECONDS} s to parse a page`);
    parser.write(text.slice(at, at + CHUNK_LENGTH));
  }
  parser.end();
  return handler.root;
}
