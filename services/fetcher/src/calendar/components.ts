import { addTo } from "@vigie/contracts";
import ICAL from "ical.js";

export interface Property {
  params: Record<string, unknown>;
  /** As written, escapes included. */
  value: string;
}

export interface Component {
  name: string;
  line: number;
  properties: Map<string, Property[]>;
  children: Component[];
  /** Names of the properties whose line could not be parsed. */
  broken: string[];
}

/**
 * Has ical.js split a line and leave its value as text. Its typed reading cuts dates at fixed places, and so turns
 * the common `DTSTART:20270314` into nonsense.
 */
const UNTYPED = { ...ICAL.design.icalendar, property: {}, value: {} };
/** Exchange does not always quote the colon of `TZID=(UTC+01:00) Amsterdam`. */
const UNQUOTED_ZONE = /;TZID=(\(?(?:UTC|GMT) ?[+-]\d\d:\d\d[^:;"]{0,100})(?=[:;])/i;

const MAX_LINE_LENGTH = 100_000;

/** The calendars of a file. Lines are parsed one by one, so that a bad one costs at most its own event. */
export function readComponents(text: string): { calendars: Component[] } | { problem: string } {
  const file = component("file", 0);
  const open = [file];
  for (const { line, content } of unfolded(text)) {
    const [, keyword, name = ""] = /^\s*(BEGIN|END):([A-Z-]+)\s*$/.exec(content.toUpperCase()) ?? [];
    if (keyword === undefined) addProperty(open.at(-1) ?? file, content);
    else if (keyword === "BEGIN") {
      // An event whose END is missing must not swallow the next one.
      if (name === "VEVENT") open.length = Math.min(open.length, 2);
      const child = component(name, line);
      open.at(-1)?.children.push(child);
      open.push(child);
    } else {
      const depth = open.slice(0, 4).findLastIndex((parent) => parent.name === name);
      if (depth > 0) open.length = depth;
    }
  }
  const calendars = file.children.filter(({ name }) => name === "VCALENDAR");
  if (calendars.length === 0) return { problem: "this is not an iCalendar file: it has no BEGIN:VCALENDAR line" };
  if (open.length > 1 || file.children.some(({ name }) => name === "VEVENT")) {
    return { problem: "the calendar is cut short: END:VCALENDAR does not follow its last event; download it again" };
  }
  return { calendars };
}

function component(name: string, line: number): Component {
  return { name, line, properties: new Map(), children: [], broken: [] };
}

function* unfolded(text: string): Generator<{ line: number; content: string }> {
  let current = { line: 1, content: "" };
  for (const [index, content] of text.split(/\r\n?|\n/).entries()) {
    if (content === "") continue;
    if (/^[ \t]/.test(content)) current.content += content.slice(1);
    else {
      yield current;
      current = { line: index + 1, content };
    }
  }
  yield current;
}

function addProperty(target: Component, content: string): void {
  const name = /^[\w-]+(?=[:;])/.exec(content)?.[0].toUpperCase();
  if (name === undefined) return;
  // ical.js takes quadratic time on a line of parameters. Only attachments and embedded pictures are this long.
  if (content.length > MAX_LINE_LENGTH) target.broken.push(name);
  try {
    const [, params, , value] = ICAL.parse.property(
      content.slice(0, MAX_LINE_LENGTH).replace(UNQUOTED_ZONE, ';TZID="$1"'),
      UNTYPED,
    ) as [string, Property["params"], string, string];
    if (value.trim() === "") return;
    addTo(target.properties, name, { params, value: value.trim() });
  } catch {
    target.broken.push(name);
  }
}

export function allOf(from: Component, name: string): Property[] {
  return from.properties.get(name) ?? [];
}

/** The first value of a property, with its escapes undone. */
export function textOf(from: Component, name: string): string | undefined {
  const value = allOf(from, name)[0]?.value;
  return value && ICAL.design.icalendar.value.text.fromICAL(value);
}
