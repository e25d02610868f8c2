import type { ParsedEvent } from "@vigie/contracts";
import { eventLink, filled, plainText } from "../calendar/event-values.ts";
import { endAfter } from "../calendar/moment.ts";
import { leaveOut, type MarkupContext } from "./context.ts";
import { type EventTimes, eventTimes } from "./event-times.ts";
import { eachNode, isNode, listOf, type Node, stringOf } from "./json-values.ts";
import { readCertainDate } from "./read-date.ts";
import { readSchedule } from "./schedule.ts";

type Lookup = (value: unknown, key: string) => unknown;

const EVENT_TYPE = /(Event|EventSeries|Festival|Hackathon|CourseInstance)$/i;
/** Sub-types of Event that nobody attends. */
const NO_GATHERING = /(Publication|Broadcast|OnDemand|Delivery)Event$/i;

function isEvent(node: Node): boolean {
  return listOf(node["@type"]).some(
    (type) => typeof type === "string" && EVENT_TYPE.test(type) && !NO_GATHERING.test(type),
  );
}

/** The events among schema.org items, at any depth, whether they came from JSON-LD or from microdata. */
export function schemaOrgEvents(items: unknown[], context: MarkupContext): ParsedEvent[] {
  const byId = new Map<unknown, Node>();
  eachNode(items, (node) => {
    if (node["@id"] !== undefined && Object.keys(node).length > 2) byId.set(node["@id"], node);
    return true;
  });
  const get: Lookup = (value, key) => {
    for (const item of listOf(value)) {
      if (!isNode(item)) continue;
      const node = key in item ? item : (byId.get(item["@id"]) ?? item);
      // Plug-ins also write "Location".
      const held = node[key] ?? node[key.charAt(0).toUpperCase() + key.slice(1)];
      if (held !== undefined) return held;
    }
    return undefined;
  };

  const events: ParsedEvent[] = [];
  eachNode(items, (node) => {
    if (!isEvent(node)) return true;
    for (const one of datesOf(node)) events.push(...toEvents(one, get, context));
    return false;
  });
  return events;
}

/** A festival stays one event, whatever its acts. A series or a tour is its dates, which inherit what they omit. */
function datesOf(node: Node): Node[] {
  const parts = listOf(node.subEvent ?? node.subEvents).filter(
    (part): part is Node => isNode(part) && "startDate" in part,
  );
  const isSeries =
    node.startDate === undefined ||
    /EventSeries/.test(stringOf(node["@type"]) ?? "") ||
    parts.every(({ name }) => name === undefined || name === node.name);
  if (parts.length === 0 || !isSeries) return [node];
  return parts.map((part) => ({ ...node, endDate: undefined, eventSchedule: undefined, ...part }));
}

function toEvents(node: Node, get: Lookup, context: MarkupContext): ParsedEvent[] {
  const { url, zone } = context;
  const text = (value: unknown, key: string) => plainText(stringOf(get(value, key)));
  const nameOf = (value: unknown) => text(value, "name") ?? plainText(stringOf(value));
  const title = text(node, "name");
  const written = stringOf(get(node, "startDate"));
  const schedules = listOf(node.eventSchedule).flatMap((schedule) => readSchedule(schedule, written, zone) ?? []);
  const times = schedules.length > 0 ? schedules : timesOf(node, written, get, zone);
  // With no date at all, it only refers to an event that is described elsewhere.
  const isDescribed = node.startDate !== undefined || node.eventSchedule !== undefined;
  if (!title || times.length === 0) return isDescribed ? leaveOut(context, title) : [];
  const place = get(node, "location");
  const address = get(place, "address");
  const status = stringOf(get(node, "eventStatus")) ?? stringOf(get(get(node, "eventStatus"), "@id")) ?? "";
  const details = {
    venue: nameOf(place),
    address: text(address, "streetAddress") ?? nameOf(address),
    town: text(address, "addressLocality"),
    organiser: nameOf(get(node, "organizer")),
    price: priceOf(listOf(get(node, "offers")), text),
    url: eventLink(stringOf(get(node, "url")) ?? stringOf(get(get(node, "offers"), "url")), url),
    description: plainText(stringOf(get(node, "description")), "description"),
    state: /cancel/i.test(status)
      ? ("cancelled" as const)
      : /postponed/i.test(status)
        ? ("postponed" as const)
        : undefined,
  };
  return times.map((when) => filled({ title, ...when, ...details }));
}

function timesOf(node: Node, written: string | undefined, get: Lookup, zone: string): EventTimes[] {
  const start = readCertainDate(written ?? "");
  if (!start) return [];
  const end = readCertainDate(stringOf(get(node, "endDate")) ?? "");
  const afterDuration = end ? undefined : endAfter(start.local, start.zone ?? zone, stringOf(node.duration) ?? "");
  return [eventTimes(start, afterDuration ? { local: afterDuration, zone: start.zone } : end, zone)];
}

/** "25 CHF", or "10–25 CHF" for several offers. */
function priceOf(offers: unknown[], text: (value: unknown, key: string) => string | undefined): string | undefined {
  const written = offers
    .slice(0, 50)
    .flatMap((offer) => ["price", "lowPrice", "highPrice"].flatMap((key) => text(offer, key) ?? []));
  const amounts = written.map((price) => Number(price.replace(/,(?=\d\d?$)/, "."))).filter((amount) => amount >= 0);
  if (amounts.length === 0) return written[0];
  const [low, high] = [Math.min(...amounts), Math.max(...amounts)].map((amount) =>
    amount.toFixed(2).replace(".00", ""),
  );
  // Plug-ins write 0 where no price was entered, so it does not say that the event is free.
  if (high === "0") return undefined;
  return `${low === high ? low : `${low}–${high}`} ${text(offers, "priceCurrency") ?? ""}`.trim();
}
