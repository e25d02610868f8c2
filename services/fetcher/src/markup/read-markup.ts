import type { ParsedEvent, Unreadable } from "@vigie/contracts";
import { type Element, isTag } from "domhandler";
import { DomUtils } from "htmlparser2";
import { fewNotes, inStableOrder } from "../calendar/event-values.ts";
import { jsonLdItems } from "./json-ld.ts";
import { mergeEvents } from "./merge-events.ts";
import { microdataItem } from "./microdata.ts";
import { schemaOrgEvents } from "./schema-org.ts";
import { hasClass, squarespaceEvent } from "./squarespace.ts";
import { wixEvents } from "./wix.ts";

export { markupText } from "./markup-text.ts";

const EVENT_TYPE = /Event|Festival|Hackathon|CourseInstance/i;
const SQUARESPACE_ENTRY = "eventlist-event";

export interface Markup {
  events: ParsedEvent[];
  /** Those of `json-ld`, `microdata`, `wix` and `squarespace` that gave an event. */
  kinds: string[];
  notes: string[];
  unreadable: Unreadable[];
}

/** The events that a page describes for machines. `zone` is for times that name none. */
export function readMarkup(
  { marked, links }: { marked: Element[]; links: string[] },
  { url, zone }: { url: string; zone: string },
): Markup {
  const context = { url, zone, notes: [], unreadable: [] };
  const found = sortMarkup(marked);
  const byKind = Object.entries({
    "json-ld": schemaOrgEvents(jsonLdItems(found.jsonLd, context), context),
    microdata: schemaOrgEvents([...found.scopes].map(microdataItem), context),
    wix: wixEvents(found.wix, links, context),
    squarespace: found.squarespace.flatMap((entry) => squarespaceEvent(entry, context)),
  });
  return {
    events: inStableOrder(mergeEvents(byKind.flatMap(([, events]) => inStableOrder(events)))),
    kinds: byKind.flatMap(([kind, events]) => (events.length > 0 ? kind : [])),
    notes: fewNotes(context.notes),
    unreadable: context.unreadable,
  };
}

/** A quick test for the elements that `readMarkup` needs, so that a page is not gone through again to find them. */
export function mayHoldMarkup({ name, attribs }: Element): boolean {
  return name === "script" || attribs.itemtype !== undefined || attribs.class?.includes(SQUARESPACE_ENTRY) === true;
}

function sortMarkup(marked: Element[]) {
  const found = { jsonLd: [] as string[], wix: "", scopes: new Set<Element>(), squarespace: [] as Element[] };
  const isInScope = ({ parent }: Element): boolean =>
    parent !== null && isTag(parent) && (found.scopes.has(parent) || isInScope(parent));
  for (const element of marked) {
    const { name, attribs } = element;
    if (name === "script") {
      if (attribs.type?.toLowerCase().includes("ld+json")) found.jsonLd.push(DomUtils.textContent(element));
      else if (attribs.id === "wix-warmup-data") found.wix = DomUtils.textContent(element);
      continue;
    }
    if (EVENT_TYPE.test(attribs.itemtype ?? "") && !isInScope(element)) found.scopes.add(element);
    if (hasClass(element, SQUARESPACE_ENTRY)) found.squarespace.push(element);
  }
  return found;
}
