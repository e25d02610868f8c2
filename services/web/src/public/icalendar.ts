import { eventOf, type Occurrence, type RecordView, type Window, withOffset } from "@vigie/records";
import { addDays, DAY_MS } from "@vigie/runtime";
import ICAL from "ical.js";
import { tzlib_get_ical_block, tzlib_get_timezones } from "timezones-ical-library";
import { dateFormat } from "../ui/format.ts";
import { PAST_DAYS, perRecord } from "./edition.ts";
import { linkOf, listedOccurrences, placeOf, posterPath } from "./item.ts";
import { seriesOf } from "./series.ts";
import { feedText, type Locale, WORDS } from "./words.ts";

// A line may hold 75 bytes, and ical.js does not count the space that continues one.
ICAL.foldLength = 74;

/** jCal, RFC 7265: name, parameters, type, value. ical.js escapes and folds it. */
type Property = [string, Record<string, string>, string, unknown];
type Component = [string, Property[], Component[]];

export interface CalendarSettings {
  title: string;
  locale: Locale;
  timezone: string;
  root: string;
  /** For the series that are written out date by date. */
  window: Window;
}

const END = "END:VCALENDAR\r\n";
const textsOf = perRecord<string[]>();
const KNOWN_ZONES = new Set(tzlib_get_timezones());

/** The zone's definition and its name there. Times in a zone that has none are written in UTC. */
function defineZone(zone: string): { tzid: string; component: Component } | undefined {
  const name = dateFormat("en", { timeZone: zone }).resolvedOptions().timeZone;
  if (!KNOWN_ZONES.has(name)) return undefined;
  const [block = "", parameter = ""] = tzlib_get_ical_block(name);
  return { tzid: parameter.replace("TZID=", ""), component: ICAL.parse(block) };
}

const text = (name: string, value?: string): Property[] => (value ? [[name, {}, "text", feedText(value)]] : []);
const uri = (name: string, value?: string): Property[] => (value ? [[name, {}, "uri", value]] : []);
const utc = (name: string, time: Date): Property => [name, {}, "date-time", `${time.toISOString().slice(0, 19)}Z`];

function eventsOf(record: RecordView, zone: string, tzid: string | undefined, settings: CalendarSettings): Component[] {
  const { organiser, price } = eventOf(record);
  const poster = posterPath(record);
  const changedAt = record.publicChangedAt ?? record.updatedAt;
  const local = (name: string, time: string): Property =>
    time.length === 10 ? [name, {}, "date", time] : [name, { tzid: `${tzid}` }, "date-time", `${time.slice(0, 16)}:00`];
  const instant = (name: string, time: Date) => (tzid ? local(name, withOffset(time, zone)) : utc(name, time));

  function event(uid: string, occurrence: Occurrence, ...recurrence: Property[]): Component {
    const { title, start, end = start, allDay, startsAt, endsAt, description, state } = occurrence;
    const times = allDay
      ? [local("dtstart", start), local("dtend", addDays(end.localeCompare(start) > 0 ? end : start, 1))]
      : [instant("dtstart", startsAt), ...(endsAt > startsAt ? [instant("dtend", endsAt)] : [])];
    const properties: Property[] = [
      ...text("uid", uid),
      utc("dtstamp", changedAt),
      utc("last-modified", changedAt),
      ["sequence", {}, "integer", Math.max(record.publicRevision - 1, 0)],
      ...times,
      ...recurrence,
      // iCalendar has no status for a postponement. The event does not take place on this date, and the title says why.
      ...text("status", state ? "CANCELLED" : "CONFIRMED"),
      ...text("summary", state === "postponed" ? `[${WORDS[settings.locale].postponed}] ${title}` : title),
      ...text("location", placeOf(record, occurrence)),
      ...text("description", [description, organiser, price].filter(Boolean).join("\n")),
      ...uri("url", linkOf(record)),
      ...uri("attach", poster && settings.root + poster),
    ];
    return ["vevent", properties, []];
  }
  const apart = (occurrence: Occurrence) =>
    event(
      record.data.recurrence ? `${record.id}-${occurrence.recurrenceId.replace(/[-:]/g, "")}` : record.id,
      occurrence,
    );

  const series = tzid && seriesOf(record, zone);
  const from = new Date(settings.window.from.getTime() - PAST_DAYS * DAY_MS);
  if (!series) return listedOccurrences(record, { ...settings.window, from }).map(apart);
  const rule: Property = ["rrule", {}, "recur", ICAL.design.icalendar.value.recur.fromICAL(series.rule)];
  return [
    event(record.id, series.first, rule, ...series.exceptions.map((start) => local("exdate", start))),
    ...series.overrides.map((override) => event(record.id, override, local("recurrence-id", override.recurrenceId))),
    ...series.extras.map(apart),
  ];
}

export function writeCalendar(records: RecordView[], settings: CalendarSettings): string {
  const zoneOf = (record: RecordView) => eventOf(record).timezone ?? settings.timezone;
  // The installation's zone is always there, since a calendar must hold at least one component.
  const zones = new Map(
    [...new Set([settings.timezone, ...records.map(zoneOf)])].map((zone) => [zone, defineZone(zone)]),
  );
  const definitions = new Map([...zones.values()].flatMap((zone) => (zone ? [[zone.tzid, zone.component]] : [])));
  const properties: Property[] = [
    ...text("version", "2.0"),
    ...text("prodid", "-//Vigie//Agenda//EN"),
    // ical.js writes the value of an extension as it is given.
    ["x-wr-calname", {}, "unknown", ICAL.design.icalendar.value.text.toICAL(feedText(settings.title))],
    ["refresh-interval", {}, "duration", "PT6H"],
  ];
  const write = (record: RecordView) =>
    eventsOf(record, zoneOf(record), zones.get(zoneOf(record))?.tzid, settings).map((event) => ICAL.stringify(event));
  const variant = JSON.stringify(settings);
  const events = records.flatMap((record) => textsOf(record, variant, () => write(record)));
  const frame = ICAL.stringify(["vcalendar", properties, [...definitions.values()]]);
  return frame.slice(0, -END.length) + events.join("") + END;
}
