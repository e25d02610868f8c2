// What each element means for the text.
import { type Element, isTag } from "domhandler";

const names = (list: string) => new Set(list.split(" "));

const TEXTLESS = names("script style template title svg canvas audio video textarea datalist iframe noembed map");
const BLOCKS = names(
  "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure " +
    "footer form h1 h2 h3 h4 h5 h6 header hgroup html legend li main menu nav noscript ol option p pre section " +
    "select summary table tbody td tfoot th thead tr ul",
);
const SET_APART = names("a button time label");

/** A template is shown only when it is a web component's content. */
export function isTextless({ name, attribs }: Element): boolean {
  return TEXTLESS.has(name) && attribs.shadowrootmode === undefined;
}

export function isBlock(element: Element, inForm: boolean): boolean {
  const { name, children } = element;
  if (BLOCKS.has(name) || (name === "label" && inForm)) return true;
  let styledChildren = 0;
  for (const child of children) {
    if (!isTag(child)) continue;
    if (BLOCKS.has(child.name)) return true;
    if (child.name === "span" && child.attribs.class) styledChildren++;
  }
  // A card made of spans.
  return name === "a" && styledChildren > 2;
}

/** Style sheets space out neighbours that differ in kind. Alike ones may be the halves of a word. */
export function standsApart(element: Element): boolean {
  const { prev } = element;
  if (!prev || !isTag(prev)) return false;
  if (SET_APART.has(element.name) && SET_APART.has(prev.name))
    return element.attribs.href !== prev.attribs.href || element.name !== "a";
  return element.name !== "sup" && (element.attribs.class ?? "") !== (prev.attribs.class ?? "");
}

export function isStruck({ name, attribs }: Element): boolean {
  if (name === "s" || name === "del" || name === "strike") return true;
  return (
    Boolean(attribs.style?.includes("line-through")) ||
    /(?:^|\s)(?:line-through|strike(?:through)?|text-decoration-line-through)(?:$|\s)/.test(attribs.class ?? "")
  );
}

export function headingLevel({ name, attribs }: Element): number {
  if (name.length === 2 && /^h[1-6]$/.test(name)) return Number(name[1]);
  return attribs.role === "heading" ? Number(/^[1-6]$/.exec(attribs["aria-level"] ?? "")?.[0] ?? 2) : 0;
}

/** Entries of a listing share their tag and first class, but for a number or their being odd or even. */
export function signatureOf({ name, attribs }: Element): string {
  const [first = ""] = attribs.class?.trim().split(" ", 1) ?? [];
  return name === "li" || name === "tr" || first === "" ? name : `${name}.${first.replace(/\d+|odd|even/g, "")}`;
}
