import type { ParsedEvent } from "@vigie/contracts";
import { ruleParts } from "@vigie/records";
import { addDays } from "@vigie/runtime";
import { allOf, type Component, textOf } from "./components.ts";
import { eventLink, filled, plainText } from "./event-values.ts";
import { addMinutes, dateOf, endAfter, isDate, type Moment, showsIn, wallTime } from "./moment.ts";
import { normalRule, picksDays, type Rule, weekdayCode } from "./rule.ts";
import { type Anchor, dayMeant, firstMoment, momentOf, startIn } from "./times.ts";
import type { Zones } from "./zones.ts";

/** One VEVENT, before those of one UID are put together. */
export interface Entry {
  event: ParsedEvent;
  anchor: Anchor;
  rule?: Rule;
  dates: { start: string; end?: string }[];
  exceptions: string[];
  replaces?: Moment;
  /** RANGE=THISANDFUTURE. */
  andLater: boolean;
  sequence: number;
  modified: string;
  isPrivate: boolean;
}

const NEEDED = ["DTSTART", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", "CLASS", "STATUS"];

export const isPrivate = (event: Component): boolean => /^(PRIVATE|CONFIDENTIAL)$/i.test(textOf(event, "CLASS") ?? "");

/** Throws, with the cause, when the event's dates cannot be known. */
export function readEvent(source: Component, zones: Zones): Entry {
  const broken = source.broken.find((name) => NEEDED.includes(name));
  if (broken) throw new Error(`its ${broken} line is malformed or over 100 KB`);
  const replaces = firstMoment(source, "RECURRENCE-ID", zones);
  const first = firstMoment(source, "DTSTART", zones) ?? replaces;
  if (!first) throw new Error("it has no DTSTART");
  const rules = [...new Set(allOf(source, "RRULE").map(({ value }) => value.replaceAll("\\", "")))].map(ruleParts);
  if (rules.length > 1 || allOf(source, "EXRULE").length > 0) {
    throw new Error("it has an EXRULE or several RRULEs, which RFC 5545 withdrew");
  }
  const allDay = isDate(first.local) || /^true$/i.test(textOf(source, "X-MICROSOFT-CDO-ALLDAYEVENT") ?? "");
  const zone = zoneOf(first, rules[0], zones);
  const anchor = { zone, start: allDay ? dayMeant(first, zones) : wallTime(first, zone) };
  const end = endOf(source, anchor, zones);
  const organiser = allOf(source, "ORGANIZER")[0]?.params.cn;
  return {
    event: filled({
      title: plainText(textOf(source, "SUMMARY")) ?? "",
      start: anchor.start,
      end: end !== undefined && end > anchor.start ? end : undefined,
      allDay: allDay || undefined,
      timezone: allDay ? undefined : zone,
      venue: plainText(textOf(source, "LOCATION")),
      organiser: typeof organiser === "string" && !organiser.includes("@") ? plainText(organiser) : undefined,
      url: eventLink(textOf(source, "URL")),
      description: plainText(textOf(source, "DESCRIPTION") ?? textOf(source, "X-ALT-DESC"), "description"),
      state: /^CANCELL?ED$/i.test(textOf(source, "STATUS") ?? "") ? "cancelled" : undefined,
    }),
    anchor,
    rule: rules[0] && normalRule(rules[0], anchor, zones),
    dates: listOf(source, "RDATE").map(({ value, params }) => {
      const [from = "", to] = value.split("/");
      const start = startIn(anchor, momentOf(from, params, zones), zones);
      if (to === undefined || allDay) return { start };
      return { start, end: endAfter(start, zone, to) ?? wallTime(momentOf(to, params, zones), zone) };
    }),
    exceptions: listOf(source, "EXDATE").map(({ value, params }) => {
      const moment = momentOf(value, params, zones);
      return isDate(moment.local) ? moment.local : startIn(anchor, moment, zones);
    }),
    replaces,
    andLater: /^THISANDFUTURE$/i.test(String(allOf(source, "RECURRENCE-ID")[0]?.params.range)),
    sequence: Number(textOf(source, "SEQUENCE")) || 0,
    modified: textOf(source, "LAST-MODIFIED") ?? "",
    isPrivate: isPrivate(source),
  };
}

function listOf(source: Component, name: string) {
  return allOf(source, name).flatMap(({ value, params }) =>
    value.split(",").flatMap((one) => (one.trim() === "" ? [] : { value: one, params })),
  );
}

function zoneOf(first: Moment, rule: Rule | undefined, { home, stated }: Zones): string {
  if (first.zone === undefined) return stated ?? home;
  if (first.zone.includes("/")) return first.zone;
  if (!rule) return showsIn(first, home) ? home : "UTC";
  if (stated === undefined) return "UTC";
  // A rule that names UTC's days would fall on the wrong ones in a zone where the event is on another day.
  const local = wallTime(first, stated);
  const fits = dateOf(local) === dateOf(first.local) || !picksDays(rule) || namesOnly(rule, local, first.local);
  return fits ? stated : "UTC";
}

function namesOnly({ BYDAY = "" }: Rule, day: string, otherDay: string): boolean {
  return BYDAY.includes(weekdayCode(day)) && !BYDAY.includes(weekdayCode(otherDay));
}

function endOf(source: Component, { start, zone }: Anchor, zones: Zones): string | undefined {
  const end = firstMoment(source, "DTEND", zones);
  if (!end) return endAfter(start, zone, textOf(source, "DURATION") ?? "");
  if (!isDate(start)) return isDate(end.local) ? `${end.local}T00:00` : wallTime(end, zone);
  // DTEND is the first moment after the event.
  if (end.zone === "UTC" && !end.local.endsWith(":59")) return addDays(dayMeant(end, zones), -1);
  return dateOf(addMinutes(end.local, -1));
}
