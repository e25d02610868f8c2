import { clip, type ParsedEvent } from "@vigie/contracts";
import { Parser } from "htmlparser2";
import { cleanAddress } from "../addresses.ts";

const MAX_LENGTH = { line: 200, description: 400, url: 2000 };
/** Enough of any real description to fill the short one. */
const MAX_HTML_LENGTH = 20_000;
/** Known tags only, so that `<info@school.example>` and `a < b` stay text. */
const TAG =
  /<(?!\/?(?:a|b|i|u|p|em|br|hr|h\d|ul|ol|li|div|span|font|img|strong|small|sub|sup|t[dhr]|table|thead|tbody|html|html-blob|head|meta|body|style|script|figure|figcaption|blockquote|section|iframe|o:p)[\s/>]|!)/gi;
const INLINE = new Set(["a", "b", "i", "u", "em", "strong", "span", "font", "small", "sub", "sup"]);

function withoutHtml(html: string): string {
  if (!/[<&]/.test(html)) return html;
  let [text, hidden] = ["", false];
  const atTag = (opens: boolean) => (name: string) => {
    if (name === "style" || name === "script") hidden = opens;
    if (!INLINE.has(name)) text += " ";
  };
  const ontext = (part: string) => {
    if (!hidden) text += part;
  };
  new Parser({ onopentagname: atTag(true), onclosetag: atTag(false), ontext }).end(html.replace(TAG, "&lt;"));
  return text;
}

/** One short line with no HTML; undefined when nothing is said, as by "-". */
export function plainText(value: string | undefined, kind: "line" | "description" = "line"): string | undefined {
  if (value === undefined) return undefined;
  // Twice, since WordPress escapes the HTML that it puts in its data.
  const text = withoutHtml(withoutHtml(value.slice(0, MAX_HTML_LENGTH)))
    .replace(/(?:\\n|[\s\p{Cc}])+/gu, " ")
    .trim();
  if (/^[\s\p{P}]*$/u.test(text)) return undefined;
  // A cut through an emoji would leave half of it, which Postgres refuses in JSON.
  return clip(text, MAX_LENGTH[kind]).replace(/\p{Cs}/gu, "");
}

export function eventLink(value: string | undefined, base?: string): string | undefined {
  return value && value.length <= MAX_LENGTH.url ? cleanAddress(value, base ?? value)?.href : undefined;
}

/** Leaves out the keys that have no value. */
export function filled<Value extends object>(value: Value): Value {
  const entries = Object.entries(value).filter(([, held]) =>
    Array.isArray(held) ? held.length > 0 : held !== undefined,
  );
  return Object.fromEntries(entries) as Value;
}

/** Each event once, in an order that depends neither on the file's order nor on ids. */
export function inStableOrder(events: ParsedEvent[]): ParsedEvent[] {
  const byContent = new Map<string, ParsedEvent>();
  for (const event of events) {
    const key = event.start + JSON.stringify({ ...event, uid: undefined });
    const twin = byContent.get(key);
    if (!twin || (event.uid ?? "") > (twin.uid ?? "")) byContent.set(key, event);
  }
  return [...byContent].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, event]) => event);
}

const MAX_NOTES = 10;

/** Notes in a stable order, and few enough to read. */
export function fewNotes(notes: string[]): string[] {
  const all = [...new Set(notes)].sort();
  return all.length <= MAX_NOTES
    ? all
    : [...all.slice(0, MAX_NOTES - 1), `and ${all.length - MAX_NOTES + 1} more notes`];
}
