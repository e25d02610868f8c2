import { clip, type ParsedEvent } from "@vigie/contracts";
import { daysBetween } from "@vigie/runtime";
import { dateOf } from "../calendar/moment.ts";
import { indexVisibleText, type VisibleText } from "./visible-text.ts";

const HEADING = "# Events in the page's embedded data (it can be wrong: where the visible text differs, trust that)";
const DESCRIPTION_LENGTH = 200;

/** What a model should know of a page's markup: each event's title and date, and what the visible text lacks. */
export function markupText(events: ParsedEvent[], visibleText: string): string {
  if (events.length === 0) return "";
  const visible = indexVisibleText(visibleText);
  const blocks = events.map((event) => blockOf(event, visible, events.length === 1));
  return [HEADING, ...new Set(blocks.sort())].join("\n\n");
}

function blockOf(event: ParsedEvent, visible: VisibleText, alone: boolean): string {
  const shown = visible.has(event.title);
  const unseen = (value?: string) => (value === undefined || visible.has(value) ? undefined : value);
  // The visible time is the one to trust, and plug-ins change how, and whether, they write theirs.
  const when = shown && (alone ? visible.hasTime : visible.hasTimeNear(event.title)) ? daysOf(event) : timesOf(event);
  const link = event.url && !visible.has(event.url.replace(/^\w+:\/\/[^/]*/, "")) ? event.url : undefined;
  // A page that shows an event has chosen what to say of it.
  const details = shown
    ? [unseen(event.venue)]
    : [event.venue, unseen(event.address), unseen(event.town), event.price, link];
  const description = shown ? undefined : unseen(event.description);
  const { rule, exceptions } = event.recurrence ?? {};
  const repeats = rule && `repeats ${rule}${exceptions ? ` except ${exceptions.join(", ")}` : ""}`;
  const line = [when, event.title, event.state, repeats, ...details].filter(Boolean).join(" | ");
  return description ? `${line}\n${clip(description.replace(/^#+/, ""), DESCRIPTION_LENGTH)}` : line;
}

function daysOf({ start, end = start }: ParsedEvent): string {
  // An evening that ends after midnight is not a second day.
  return daysBetween(dateOf(start), dateOf(end)) > 1 ? `${dateOf(start)} to ${dateOf(end)}` : dateOf(start);
}

function timesOf({ start, end }: ParsedEvent): string {
  const until = end && (dateOf(end) === dateOf(start) ? end.slice(11) : end);
  return (until ? `${start} to ${until}` : start).replaceAll("T", " ");
}
