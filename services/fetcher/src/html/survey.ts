import { type AnyNode, type Element, isTag, isText } from "domhandler";
import { mayHoldMarkup } from "../markup/read-markup.ts";
import type { Picture } from "./parts.ts";
import { pictureAt } from "./pictures.ts";

/** What a page says of itself, outside its text. Addresses are as written. */
export interface Survey {
  title: string;
  base?: string;
  bodyClass: string;
  links: string[];
  frames: string[];
  /** Calendars and feeds that the head announces. */
  feeds: string[];
  sharedImage?: string;
  styles: Element[];
  /** The elements that may describe events for machines, in the order of the page. */
  marked: Element[];
  refresh?: string;
  hasScripts: boolean;
  /** The empty element that an application's script fills. */
  hasEmptyMount: boolean;
  /** An empty element that is named like a list of events. */
  hasEmptyList: boolean;
  /** Outside the header, the footer and the sidebars. */
  hasPasswordField: boolean;
}

const MOUNT_ID = /^(?:root|app|__next|__nuxt|___gatsby|q-app|svelte|react-root|application)$/;
const LIST_NAME = /(?<!pr)event|agenda|[ck]alend(?!ly)|schedule|planning|(?<!de)termine/i;
/** These stay empty until a visitor clicks. */
const WINDOW_NAME = /modal|pop-?(?:up|over)|overlay|dialog|tooltip|lightbox|form|detail/i;
const STYLED_IMAGE = /url\(\s?["']?([^"'()\s]{1,500}\.(?:jpe?g|webp|png))\b/gi;
/** A page that reloads itself after a long while is no redirect. */
const REFRESH = /^\s*\d(?:\.\d+)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i;

const ownText = ({ children }: Element) => children.map((child) => (isText(child) ? child.data : "")).join("");

function isEmpty(element: Element): boolean {
  const isBlank = (node: AnyNode): boolean => {
    if (isText(node)) return /^\s*(?:(?:loading|chargement|laden|lädt)[^<]{0,30})?\s*$/i.test(node.data.trim());
    return (
      !isTag(node) ||
      /^(?:script|style|noscript|svg)$/.test(node.name) ||
      (node.name !== "img" && node.children.every(isBlank))
    );
  };
  return element.children.every(isBlank);
}

function isInMargin({ name, parent }: Element): boolean {
  return /^(?:header|footer|aside|nav)$/.test(name) || (parent !== null && isTag(parent) && isInMargin(parent));
}

function note(element: Element, found: Survey): void {
  const { name, attribs } = element;
  if (name === "a" || name === "area") {
    if (attribs.href) found.links.push(attribs.href);
  } else if (name === "iframe" || name === "frame" || name === "embed" || name === "object") {
    const src =
      attribs["data-src"] ?? attribs["data-lazy-src"] ?? attribs["data-cookieblock-src"] ?? attribs.src ?? attribs.data;
    if (src) found.frames.push(src);
  } else if (name === "link" && attribs.href) {
    if (/rss|atom|calendar/.test(attribs.type ?? "")) found.feeds.push(attribs.href);
    if (attribs.rel === "next") found.links.push(attribs.href);
  } else if (name === "meta") {
    if (attribs.property === "og:image") found.sharedImage ??= attribs.content;
    const isLive = !(element.parent && isTag(element.parent) && element.parent.name === "noscript");
    if (isLive && attribs["http-equiv"]?.toLowerCase() === "refresh")
      found.refresh ??= REFRESH.exec(attribs.content ?? "")?.[1];
  } else if (name === "script") found.hasScripts ||= !attribs.type?.includes("json");
  else if (name === "title") found.title ||= ownText(element);
  else if (name === "style") found.styles.push(element);
  else if (name === "base") found.base ??= attribs.href;
  else if (name === "body") found.bodyClass ||= attribs.class ?? "";
  else if (name === "input") found.hasPasswordField ||= attribs.type === "password" && !isInMargin(element);
  else if (name === "app-root" || (attribs.id && MOUNT_ID.test(attribs.id))) found.hasEmptyMount ||= isEmpty(element);
  else if (name === "div" && attribs.id && element.children.length < 2)
    found.hasEmptyList ||=
      LIST_NAME.test(attribs.id) && !WINDOW_NAME.test(attribs.id) && !element.children.some(isTag) && isEmpty(element);
}

/** The first image that the page's own style sheets set as a background, and that may be a poster. */
export function styledPicture({ styles }: Survey): Picture | undefined {
  const sources = styles.flatMap((style) => [...ownText(style).matchAll(STYLED_IMAGE)].map(([, src]) => src));
  return sources.map((src) => pictureAt(src)).find(Boolean);
}

export function survey(nodes: AnyNode[]): Survey {
  const found: Survey = {
    title: "",
    bodyClass: "",
    links: [],
    frames: [],
    feeds: [],
    styles: [],
    marked: [],
    hasScripts: false,
    hasEmptyMount: false,
    hasEmptyList: false,
    hasPasswordField: false,
  };
  const visit = (node: AnyNode) => {
    if (!isTag(node) || node.name === "svg") return;
    note(node, found);
    if (mayHoldMarkup(node)) found.marked.push(node);
    for (const child of node.children) visit(child);
  };
  nodes.forEach(visit);
  return found;
}
