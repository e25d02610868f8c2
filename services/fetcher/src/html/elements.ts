// What each element means for the text.
import { type Element, isTag, isText } from "domhandler";

const names = (list: string) => new Set(list.split(" "));

const TEXTLESS = names("script style template title canvas audio video textarea datalist iframe noembed map");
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

/** A nonce or a time stamp that a script reads from a hidden element. */
export function isHiddenToken({ attribs, children }: Element): boolean {
  const [only] = children;
  if (children.length !== 1 || !only || !isText(only) || only.data.length < 10) return false;
  if (attribs.hidden === undefined && !(attribs.style && /display: ?none/.test(attribs.style))) return false;
  const text = only.data.trim();
  return /^[\w=+]{10,}$/.test(text) && /\d/.test(text) && !/^20\d{6}T?(?:\d{4}|\d{6})Z?$/.test(text);
}

/** Calendars keep each day's date in an attribute, and may show only its number. */
export function dayAttribute({ attribs }: Element): string | undefined {
  const value = attribs["data-date"] ?? attribs["data-day"] ?? attribs.datetime;
  return value && /^20\d\d-\d\d-\d\d|^\d\d?[-./][\w./-]{2,8}20\d\d$/.exec(value)?.[0];
}

/** The id of the panel that a tab shows. */
export function panelOf({ name, attribs }: Element): string | undefined {
  const isControl = name === "a" || name === "button";
  const toggle = attribs.role ?? (isControl && (attribs["data-bs-toggle"] ?? attribs["data-toggle"]));
  if (toggle !== "tab" && toggle !== "pill") return undefined;
  return (
    attribs["aria-controls"] ?? (attribs["data-bs-target"] ?? attribs["data-target"] ?? attribs.href)?.split("#")[1]
  );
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
  // "Level 2" in a link, then "5 July", is not "Level 25 July".
  if (SET_APART.has(prev.name) && element.name === "span") return true;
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
  const classes = name === "li" || name === "tr" ? "" : attribs.class?.trim();
  if (!classes) return name;
  const space = classes.indexOf(" ");
  return `${name}.${(space < 0 ? classes : classes.slice(0, space)).replace(/\d+|odd|even/g, "")}`;
}
