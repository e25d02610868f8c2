import type { Element } from "domhandler";
import { hasDate } from "./date-signs.ts";
import type { Picture } from "./parts.ts";

export const IMAGE_PATH = /\.(?:jpe?g|png|webp|gif|avif)(?:$|[?#])/i;
const POSTER_NAME =
  /poster|affiche|flyer|plakat|programm|locandina|cartel|agenda|planning|horaire|schedule|stundenplan/i;
const DECORATION_NAME =
  /logo(?![a-z]{2})|(?<![a-z])(?:(?:fav)?icon[es]?|(?:gr)?avatar|sprite|pixel|spacer|badge|button|btn|emoji|flags?|sponsors?|partner(?:s|(?!.?(?:danc|tanz|work|yoga|acro)))|partenaires?|captcha|spinner|loader|placeholder|tracker|matomo|piwik|loading|tracking|beacon|counter|compteur)(?![a-z])/i;
const LAZY_SOURCES = ["data-src", "data-lazy-src", "data-original", "data-lazy", "data-orig-file", "data-image"];
const LAZY_SETS = ["data-srcset", "data-lazy-srcset", "srcset"];
const MIN_DECLARED_PIXELS = 100;
const WANTED_WIDTH = 1200;

/** The smallest version that is wide enough to read, or else the largest. */
function fromSet(srcset: string | undefined): string | undefined {
  const words = srcset?.trim().split(/\s+/) ?? [];
  const versions: { src: string; width: number }[] = [];
  let src = words[0] ?? "";
  for (const word of words.slice(1)) {
    const [, size, unit, rest] = /^([\d.]+)([wx])(?:,(.*))?$/.exec(word) ?? [];
    if (size) versions.push({ src, width: Number(size) * (unit === "x" ? 600 : 1) });
    src = size ? (rest ?? "") : word;
  }
  versions.sort((a, b) => a.width - b.width);
  return (versions.find(({ width }) => width >= WANTED_WIDTH) ?? versions.at(-1))?.src ?? words[0]?.replace(/,$/, "");
}

const isAddress = (src: string | undefined) => Boolean(src?.trim()) && !/^\s*(?:data|blob|about):/i.test(src ?? "");

function sourceOf(image: Element): string | undefined {
  const { attribs, parent } = image;
  const siblings = parent && "name" in parent && parent.name === "picture" ? parent.children : [];
  const alternative = siblings.find((node) => "attribs" in node && node.name === "source") as Element | undefined;
  return [
    ...LAZY_SETS.map((name) => fromSet(attribs[name])),
    ...LAZY_SOURCES.map((name) => attribs[name]),
    attribs.src,
    ...LAZY_SETS.map((name) => fromSet(alternative?.attribs[name])),
  ].find(isAddress);
}

/** Undefined for what is plainly a logo, an icon or a tracker. */
export function pictureAt(src: string | undefined, description = ""): Picture | undefined {
  if (!src || !isAddress(src) || /\.(?:svg|ico)(?:$|[?#])/i.test(src)) return undefined;
  const path = src.split("?")[0] ?? "";
  const file = path.slice(path.lastIndexOf("/") + 1);
  const named = POSTER_NAME.test(`${file} ${description}`);
  const isDecoration =
    DECORATION_NAME.test(`${file} ${description}`) || /\/(?:logos?|icons?|(?:gr)?avatars?)\//i.test(path);
  if (isDecoration && !named && !hasDate(description)) return undefined;
  // Site builders put a blurred thumbnail in the page, at the original's address followed by the treatment.
  return { src: src.trim().replace(/(\.(?:jpe?g|png|webp))\/v1\/(?:fill|fit|crop)\/.*/i, "$1"), named };
}

/** `linkedTo` is the address of the link around the image, which is often the poster at full size. */
export function pictureOfImage(image: Element, linkedTo: string | undefined): Picture | undefined {
  const { alt = "", id = "", class: classes = "", width, height } = image.attribs;
  const description = `${alt.length < 60 || POSTER_NAME.test(alt) ? alt : ""} ${id} ${/logo|avatar|emoji/i.test(classes) ? classes : ""}`;
  if (linkedTo && IMAGE_PATH.test(linkedTo)) return pictureAt(linkedTo, description);
  const isTiny = [width, height].some(
    (size) => /^\d+(?:px)?$/.test(size ?? "") && Number.parseInt(size ?? "", 10) < MIN_DECLARED_PIXELS,
  );
  return isTiny ? undefined : pictureAt(sourceOf(image), description);
}

export function backgroundOf({ attribs }: Element): Picture | undefined {
  const inStyle = attribs.style?.includes("url(")
    ? /url\(\s*["']?([^"')]{1,2000})/.exec(attribs.style)?.[1]
    : undefined;
  const src = inStyle ?? attribs["data-bg"] ?? attribs["data-background-image"] ?? attribs["data-bg-image"];
  return src ? pictureAt(src, /logo|avatar/i.test(attribs.class ?? "") ? attribs.class : "") : undefined;
}
