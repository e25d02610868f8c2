import { clip, counted, groupBy, type ParsedEvent, type Unreadable } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { allOf, type Component, readComponents, textOf } from "./components.ts";
import { fewNotes, inStableOrder, plainText } from "./event-values.ts";
import { type Entry, isPrivate, readEvent } from "./read-event.ts";
import { eventsOfUid } from "./series.ts";
import { zonesOf } from "./zones.ts";

export interface CalendarContents {
  /** `lastingUid` is false where the UID may have been made up for this one export. */
  events: { event: ParsedEvent; lastingUid: boolean }[];
  /** The events whose dates cannot be known, each with its UID if it lasts. */
  rejected: { line: number; title: string; uid?: string; reason: string }[];
  notes: string[];
}

/**
 * The events of an iCalendar file, with their rules unexpanded. The result depends neither on today's date nor on
 * what changes between two exports of the same events. `zone` is for times that name none.
 */
export function parseCalendar(
  text: string,
  zone: string,
): { events: ParsedEvent[]; unreadable: Unreadable[]; notes: string[] } | { problem: string } {
  const contents = readCalendar(text, zone);
  if ("problem" in contents) return contents;
  const leftOut = contents.rejected.map(({ title, reason }) => `"${clip(title, 60)}" was left out: ${reason}`).sort();
  if (contents.events.length === 0 && leftOut.length > 0) {
    return { problem: `no event of the calendar can be read; ${leftOut[0]}` };
  }
  const events = contents.events.map(({ event, lastingUid }) => {
    const { uid: _, ...withoutUid } = event;
    return lastingUid ? event : withoutUid;
  });
  const unreadable = contents.rejected.map(({ title, uid }) => (uid ? { uid } : { title }));
  return { events: inStableOrder(events), unreadable, notes: fewNotes([...contents.notes, ...leftOut]) };
}

/** The same in the file's order, with every UID and the line of each bad event. */
export function readCalendar(text: string, zone: string): CalendarContents | { problem: string } {
  const file = readComponents(text);
  if ("problem" in file) return file;
  const contents: CalendarContents = { events: [], rejected: [], notes: [] };
  const orReject = <Value>(source: Component, uid: string | undefined, read: () => Value[]): Value[] => {
    try {
      return read();
    } catch (error) {
      const title = isPrivate(source) ? "(private)" : (plainText(textOf(source, "SUMMARY")) ?? "(no title)");
      contents.rejected.push({ line: source.line, title, uid, reason: clip(describeError(error), 200) });
      return [];
    }
  };
  let privateCount = 0;
  for (const calendar of file.calendars) {
    const zones = zonesOf(calendar, zone, contents.notes);
    const cancels = textOf(calendar, "METHOD")?.toUpperCase() === "CANCEL";
    for (const sources of byUid(calendar)) {
      const [first] = sources;
      const uid = textOf(first, "UID")
        ?.slice(0, 500)
        .replace(/\p{Cc}/gu, "");
      const lastingUid = !looksMadeUp(uid ?? "") || sources.some(hasHistory);
      const knownAs = lastingUid ? uid : undefined;
      const entries: Entry[] = sources.flatMap((source) => orReject(source, knownAs, () => [readEvent(source, zones)]));
      privateCount += sources.filter(isPrivate).length;
      for (const event of orReject(first, knownAs, () => eventsOfUid(uid, entries, zones))) {
        contents.events.push({ event: cancels ? { ...event, state: "cancelled" } : event, lastingUid });
      }
    }
  }
  if (privateCount > 0) contents.notes.push(`left out ${counted(privateCount, "event")} marked private`);
  return contents;
}

function byUid(calendar: Component): Iterable<[Component, ...Component[]]> {
  const events = calendar.children.filter(({ name }) => name === "VEVENT");
  return groupBy(events, (event) => textOf(event, "UID") ?? event).values();
}

/** A random or time-based id, which a script draws anew at each export. Exchange's long ids last. */
function looksMadeUp(uid: string): boolean {
  const random =
    /[\da-f]{8}-[\da-f]{4}-|[\da-f]{13}|\d{10}|\d{8}T\d{6}|(?=[\w-]{0,20}[A-Z][a-z\d]*[A-Z])^[\w-]{21}(@|$)/;
  return !uid.startsWith("040000008200E000") && (random.test(uid) || /^[\dA-F-]{32}/.test(uid));
}

/** A program that knows when an event was created or changed also stores its id. */
function hasHistory(event: Component): boolean {
  return allOf(event, "CREATED").length + allOf(event, "LAST-MODIFIED").length > 0;
}
