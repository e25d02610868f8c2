import { type ChildNode, Document, Element, isTag, isText, type ParentNode, Text } from "domhandler";
import { ElementType, type Handler, Parser } from "htmlparser2";
import { Unreachable } from "../unreachable.ts";

const MAX_DEPTH = 1000;
const MAX_ELEMENTS = 300_000;
const MAX_PARSE_SECONDS = 5;
const CHUNK_LENGTH = 1_000_000;
const MAX_UNCLOSED = 20_000;
const MAX_LEFT_OPEN = 10;
const PARENTS = new Map([
  ["td", /^(?:tr|table)$/],
  ["th", /^(?:tr|table)$/],
  ["tr", /^(?:table|tbody|thead|tfoot)$/],
  ["li", /^(?:ul|ol|menu)$/],
]);

/** A browser ends a cell, a row or an item where the next begins, even past a `<font>` that was never closed. */
function levelsLeftOpen(name: string, current: ParentNode): number {
  const parents = PARENTS.get(name);
  let node: ParentNode | null = current;
  let isInSibling = false;
  for (let levels = 0; parents && node && isTag(node) && levels <= MAX_LEFT_OPEN; levels++) {
    if (parents.test(node.name)) return isInSibling ? levels : 0;
    isInSibling ||= name === "li" ? node.name === name : /^t[dhr]$/.test(node.name);
    node = node.parent;
  }
  return 0;
}

/**
 * Builds domhandler's tree without comments, and without calling the nodes' constructors: their inherited class
 * fields are so slow to initialise that they took a fifth of the whole conversion.
 */
class TreeBuilder implements Partial<Handler> {
  readonly root = new Document([]);
  private current: ParentNode = this.root;
  /** The elements that the parser holds open, and the depth of each in the tree. */
  private readonly open: Element[] = [];
  private readonly depths: number[] = [];
  private elements = 0;

  private append(node: ChildNode): void {
    node.parent = this.current;
    node.prev = this.current.children.at(-1) ?? null;
    node.next = null;
    if (node.prev) node.prev.next = node;
    this.current.children.push(node);
  }

  onopentag(name: string, attribs: Record<string, string>): void {
    let depth = (this.depths.at(-1) ?? 0) + 1;
    for (let levels = levelsLeftOpen(name, this.current); levels > 0; levels--) {
      this.current = this.current.parent ?? this.root;
      depth--;
    }
    if (this.open.length > MAX_UNCLOSED) throw new Unreachable(`over the limit of ${MAX_UNCLOSED} tags left open`);
    if (depth > MAX_DEPTH) throw new Unreachable(`over the nesting limit of ${MAX_DEPTH} elements`);
    if (++this.elements > MAX_ELEMENTS) throw new Unreachable(`over the limit of ${MAX_ELEMENTS} elements`);
    const element: Element = Object.create(Element.prototype);
    element.type = name === "script" ? ElementType.Script : name === "style" ? ElementType.Style : ElementType.Tag;
    element.name = name;
    element.attribs = attribs;
    element.children = [];
    this.append(element);
    this.current = element;
    this.open.push(element);
    this.depths.push(depth);
  }

  onclosetag(): void {
    this.open.pop();
    this.depths.pop();
    this.current = this.open.at(-1) ?? this.root;
  }

  ontext(data: string): void {
    const previous = this.current.children.at(-1);
    if (previous && isText(previous)) {
      previous.data += data;
      return;
    }
    const text: Text = Object.create(Text.prototype);
    text.type = ElementType.Text;
    text.data = data;
    this.append(text);
  }
}

/** The tree is shallow enough for every later walk to recurse. */
export function parseMarkup(text: string, { xmlMode = false } = {}): Document {
  const handler = new TreeBuilder();
  const parser = new Parser(handler, { xmlMode });
  const deadline = performance.now() + MAX_PARSE_SECONDS * 1000;
  for (let at = 0; at < text.length; at += CHUNK_LENGTH) {
    if (performance.now() > deadline) throw new Unreachable(`over the limit of ${MAX_PARSE_SECONDS} s to parse a page`);
    parser.write(text.slice(at, at + CHUNK_LENGTH));
  }
  parser.end();
  return handler.root;
}
