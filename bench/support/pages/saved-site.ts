import { Parser } from "htmlparser2";
import { rewriteAddresses } from "../corpus.ts";

const CONTAINERS = new Set(["html", "body", "main", "div", "section", "article", "center"]);
const OUT_OF_SIGHT = /hidden|display:\s*none|modal|dialog|popup|cookie|consent|menu|nav/i;
const LOADED = /^(?:src|srcset|data|poster|data-[\w-]*src\w*)$/;

/** The offsets between two blocks of a page's visible body, where an editor could put a list. */
function placesIn(html, file, origin) {
  const [places, open] = [[], []];
  const parser = new Parser({
    onopentag(name, attributes) {
      const { id, class: classes, style, role, hidden } = attributes;
      const marks = name === "body" || name === "html" ? "" : `${id} ${classes} ${style} ${role}`;
      const isShown = hidden === undefined && attributes["aria-hidden"] !== "true" && !OUT_OF_SIGHT.test(marks);
      open.push((open.at(-1) ?? true) && CONTAINERS.has(name) && isShown);
      for (const [key, value] of Object.entries(attributes)) {
        const host = LOADED.test(key) && URL.canParse(value, origin) && new URL(value, origin).host;
        if (host && host !== new URL(origin).host) throw new Error(`${file} still points to ${host}`);
      }
    },
    onclosetag(name, isImplied) {
      open.pop();
      if (!isImplied && open.at(-1) && /^(?:div|section|p|h[1-3]|ul|table)$/.test(name))
        places.push(parser.endIndex + 1);
    },
  });
  parser.end(html);
  return places;
}

/** A saved page with its addresses on `origin`, cut at a seeded place and at the end of its body. */
export function savedSite(entry, origin, { pick }) {
  const bytes = rewriteAddresses(entry, origin);
  const html = bytes.toString("latin1");
  const bodyEnd = html.toLowerCase().lastIndexOf("</body>");
  const end = bodyEnd < 0 ? html.length : bodyEnd;
  const place = pick(placesIn(html, entry.file, origin).filter((offset) => offset < end)) ?? end;
  return [bytes.subarray(0, place), bytes.subarray(place, end), bytes.subarray(end)];
}
