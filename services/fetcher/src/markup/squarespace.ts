import type { ParsedEvent } from "@vigie/contracts";
import type { Element } from "domhandler";
import { DomUtils } from "htmlparser2";
import { eventLink, filled, plainText } from "../calendar/event-values.ts";
import { leaveOut, type MarkupContext } from "./context.ts";
import { eventTimes } from "./event-times.ts";
import { readCertainDate } from "./read-date.ts";

export function hasClass(element: Element, name: string): boolean {
  const classes = element.attribs.class;
  return classes?.includes(name) === true && classes.split(/\s+/).includes(name);
}

/** One entry of a Squarespace event list. Its exact times are only in its "Google Calendar" link. */
export function squarespaceEvent(entry: Element, context: MarkupContext): ParsedEvent[] {
  const { url, zone } = context;
  const part = (name: string) => DomUtils.findOne((element) => hasClass(element, name), entry.children);
  const textOf = (name: string) => DomUtils.textContent(part(name) ?? []);
  const query = new URLSearchParams(part("eventlist-meta-export-google")?.attribs.href?.split("?")[1]);
  const [start, end] = (query.get("dates") ?? "").split("/").map(readCertainDate);
  const first = start ?? readCertainDate(part("event-date")?.attribs.datetime ?? "");
  const title = plainText(textOf("eventlist-title")) ?? plainText(query.get("text") ?? "");
  if (!title || !first) return leaveOut(context, title);
  const place = part("eventlist-meta-address")?.children.filter((child) => !("name" in child && child.name === "a"));
  return [
    filled({
      title,
      ...eventTimes(first, end, zone),
      venue: plainText(DomUtils.textContent(place ?? [])),
      address: plainText(query.get("location") ?? ""),
      url: eventLink(part("eventlist-title-link")?.attribs.href, url),
      description: plainText(
        DomUtils.getInnerHTML(part("eventlist-excerpt") ?? part("eventlist-description") ?? entry.cloneNode()),
        "description",
      ),
    }),
  ];
}
