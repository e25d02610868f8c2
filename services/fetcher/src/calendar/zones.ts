import { clip } from "@vigie/contracts";
import { addDays } from "@vigie/runtime";
import ICAL from "ical.js";
import { allOf, type Component, textOf } from "./components.ts";
import { minutesBetween, wallTime } from "./moment.ts";
import { COMMON_ZONES, zoneByHint, zoneByName } from "./zone-names.ts";

export interface Zones {
  /** The source's zone. */
  home: string;
  /** X-WR-TIMEZONE. */
  stated?: string;
  /** The zones that the calendar may have been written in, likeliest first. */
  likely(year: number): string[];
  /** The IANA zone of a TZID. */
  named(tzid: string, year: number): string;
}

/** Matching a definition takes milliseconds, and a real calendar has a handful. */
const MAX_MATCHES = 100;

export function zonesOf(calendar: Component, home: string, notes: string[]): Zones {
  const definitions = new Map<string, Component>();
  for (const child of calendar.children) {
    if (child.name === "VTIMEZONE") definitions.set(textOf(child, "TZID") ?? "", child);
  }
  const statedName = textOf(calendar, "X-WR-TIMEZONE");
  const stated = statedName && (zoneByName(statedName, home) ?? zoneByHint(statedName));
  const known = new Map<string, string | undefined>();
  let matches = 0;

  const find = (tzid: string, year: number) => {
    const exact = zoneByName(tzid, home);
    if (exact) return exact;
    const [definition, hinted] = [definitions.get(tzid), zoneByHint(tzid)];
    if (!definition || ++matches > MAX_MATCHES) return hinted;
    const candidates = [stated, home, hinted, ...COMMON_ZONES].filter((zone) => zone !== undefined);
    return zoneLike(definition, year, candidates) ?? hinted;
  };
  const resolve = (tzid: string, year: number) => {
    const key = `${year} ${tzid}`;
    if (!known.has(key)) known.set(key, find(tzid.slice(0, 200), year));
    return known.get(key);
  };
  return {
    home,
    stated,
    likely: (year) =>
      [stated, ...[...definitions.keys()].slice(0, 10).map((tzid) => resolve(tzid, year)), home].filter(
        (zone) => zone !== undefined,
      ),
    named(tzid, year) {
      const zone = resolve(tzid, year);
      if (!zone) notes.push(`the time zone "${clip(tzid, 60)}" is unknown; its times were read as ${stated ?? home}`);
      return zone ?? stated ?? home;
    },
  };
}

/** The first candidate whose clocks agree with a VTIMEZONE in every week of that year. */
function zoneLike(definition: Component, year: number, candidates: string[]): string | undefined {
  const defined = timezoneOf(definition);
  if (!defined) return undefined;
  const firstDay = `${Math.min(Math.max(year, 1980), 2100)}-01-01`;
  const weeks = Array.from({ length: 52 }, (_, week) => `${addDays(firstDay, week * 7)}T12:00`);
  const offsets = weeks.map((noon) => defined.utcOffset(ICAL.Time.fromDateTimeString(`${noon}:00`)));
  return candidates.find((zone) =>
    weeks.every((noon, at) => minutesBetween(wallTime({ local: noon, zone }, "UTC"), noon) * 60 === offsets[at]),
  );
}

/** Only rules of this shape are expanded: ical.js would follow any other, once a second since 1601 if told to. */
const CLOCK_CHANGE =
  /^FREQ=YEARLY(;(INTERVAL=1|WKST=\w\w|BYMONTH=([1-9]|1[0-2])|BYDAY=(-1|[1-4])(SU|MO|TU|WE|TH|FR|SA)|UNTIL=\w+))+$/;

function timezoneOf(definition: Component): ICAL.Timezone | undefined {
  const observances = definition.children.slice(-8);
  const rules = observances.flatMap((observance) => allOf(observance, "RRULE"));
  if (observances.length === 0 || rules.some(({ value }) => !CLOCK_CHANGE.test(value))) return undefined;
  const lines = observances.flatMap((observance) => [
    "BEGIN:STANDARD",
    ...["DTSTART", "TZOFFSETFROM", "TZOFFSETTO", "RRULE", "RDATE"].flatMap((name) =>
      allOf(observance, name).map(({ value }) => `${name}:${value}`),
    ),
    "END:STANDARD",
  ]);
  try {
    const timezone = new ICAL.Timezone(
      ICAL.Component.fromString(["BEGIN:VTIMEZONE", ...lines, "END:VTIMEZONE"].join("\n")),
    );
    // ical.js reads the values at their first use.
    timezone.utcOffset(ICAL.Time.fromDateTimeString("2000-01-01T12:00:00"));
    return timezone;
  } catch {
    // A broken definition counts as none, which ends in a note.
    return undefined;
  }
}
