import { isTimeZone, type ParsedEvent } from "@vigie/contracts";
import { eventLink, filled, plainText } from "../calendar/event-values.ts";
import { leaveOut, type MarkupContext } from "./context.ts";
import { eventTimes } from "./event-times.ts";
import { at, eachNode, stringOf } from "./json-values.ts";
import { readCertainDate } from "./read-date.ts";

/** The events of a Wix Events widget, from the page's `wix-warmup-data` script. `links` are the page's own. */
export function wixEvents(json: string, links: string[], context: MarkupContext): ParsedEvent[] {
  const { url, zone, notes, unreadable } = context;
  if (!json.includes('"scheduling"')) return [];
  let data: unknown;
  try {
    data = JSON.parse(json);
  } catch {
    notes.push("the page's Wix data is not valid JSON, and was left out");
    unreadable.push({});
    return [];
  }
  // The data names an event's page by its last segment only, and each site has its own folder for them.
  const linkBySlug = new Map(links.map((link) => [link.split(/[?#]/)[0]?.split("/").at(-1), link]));
  const events: ParsedEvent[] = [];
  eachNode(data, (node) => {
    if (node.hasMore === true && Array.isArray(node.events)) {
      notes.push("the Wix list holds more events than the page embeds; the later ones are read as they come up");
    }
    const text = (...path: string[]) => stringOf(at(node, ...path));
    const when = (key: string) => text("scheduling", "config", key);
    if (at(node, "scheduling", "config") === undefined) return true;
    const [title, start] = [plainText(text("title")), readCertainDate(when("startDate") ?? "")];
    if (at(node, "scheduling", "config", "scheduleTbd") === true) return false;
    if (!title || !start) {
      leaveOut(context, title);
      return false;
    }
    const end = at(node, "scheduling", "config", "endDateHidden") ? undefined : readCertainDate(when("endDate") ?? "");
    const named = when("timeZoneId");
    events.push(
      filled({
        title,
        ...eventTimes(start, end, named?.includes("/") && isTimeZone(named) ? named : zone),
        venue: plainText(text("location", "name")),
        address: plainText(text("location", "address")),
        town: plainText(text("location", "fullAddress", "city")),
        url: eventLink(text("siteEventPageUrl") ?? linkBySlug.get(text("slug")), url),
        description: plainText(text("description"), "description"),
        state: /^(3|CANCELL?ED)$/.test(text("status") ?? "") ? "cancelled" : undefined,
        uid: plainText(text("id")),
      }),
    );
    return false;
  });
  return events;
}
