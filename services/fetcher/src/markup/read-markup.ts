import type { ParsedEvent } from "@vigie/contracts";
import { type Document, type Element, isTag } from "domhandler";
import { DomUtils } from "htmlparser2";
import { fewNotes, inStableOrder } from "../calendar/event-values.ts";
import { jsonLdItems } from "./json-ld.ts";
import { mergeEvents } from "./merge-events.ts";
import { microdataItem } from "./microdata.ts";
import { schemaOrgEvents } from "./schema-org.ts";
import { hasClass, squarespaceEvent } from "./squarespace.ts";
import { wixEvents } from "./wix.ts";

export { markupText } from "./markup-text.ts";

export interface Markup {
  events: ParsedEvent[];
  /** Those of `json-ld`, `microdata`, `wix` and `squarespace` that gave an event. */
  kinds: string[];
  notes: string[];
}

/** The events that a page describes for machines. `zone` is for times that name none. The document is not changed. */
export function readMarkup(document: Document, { url, zone }: { url: string; zone: string }): Markup {
  const context = { url, zone, notes: [] };
  const found = findMarkup(document);
  const links = () => DomUtils.getElementsByTagName("a", document).flatMap(({ attribs }) => attribs.href ?? []);
  const byKind = Object.entries({
    "json-ld": schemaOrgEvents(jsonLdItems(found.jsonLd, context.notes), context),
    microdata: schemaOrgEvents(found.scopes.map(microdataItem), context),
    wix: wixEvents(found.wix, links, context),
    squarespace: found.squarespace.flatMap((entry) => squarespaceEvent(entry, context)),
  });
  return {
    events: inStableOrder(mergeEvents(byKind.flatMap(([, events]) => inStableOrder(events)))),
    kinds: byKind.flatMap(([kind, events]) => (events.length > 0 ? kind : [])),
    notes: fewNotes(context.notes),
  };
}

/** One pass, which is all that a page with no markup costs. */
function findMarkup(document: Document) {
  const found = { jsonLd: [] as string[], wix: "", scopes: [] as Element[], squarespace: [] as Element[] };
  const inScope = new Set<unknown>();
  const waiting: (Document | Element)[] = [document];
  for (let parent = waiting.pop(); parent; parent = waiting.pop()) {
    for (const element of parent.children) {
      if (!isTag(element)) continue;
      const { attribs } = element;
      if (element.name === "script") {
        if (attribs.type?.toLowerCase().includes("ld+json")) found.jsonLd.push(DomUtils.textContent(element));
        else if (attribs.id === "wix-warmup-data") found.wix = DomUtils.textContent(element);
        continue;
      }
      if (inScope.size > 0 && inScope.has(parent)) inScope.add(element);
      else if (attribs.itemtype !== undefined && /Event|Festival|Hackathon|CourseInstance/i.test(attribs.itemtype)) {
        found.scopes.push(element);
        inScope.add(element);
      }
      if (hasClass(element, "eventlist-event")) found.squarespace.push(element);
      waiting.push(element);
    }
  }
  return found;
}
