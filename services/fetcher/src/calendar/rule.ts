import { clip } from "@vigie/contracts";
import { ruleProblem, writeRule } from "@vigie/records";
import ICAL from "ical.js";
import { dateOf, isDate, type Moment, wallTime } from "./moment.ts";
import { type Anchor, dayMeant, momentOf } from "./times.ts";
import type { Zones } from "./zones.ts";

/** The parts of an RRULE, by upper-case name. */
export type Rule = Record<string, string | undefined>;

const WEEKDAYS = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"];

export function weekdayCode(local: string): string {
  return WEEKDAYS[new Date(dateOf(local)).getUTCDay()] ?? "";
}

export function picksDays(rule: Rule): boolean {
  return Object.keys(rule).some((name) => name.startsWith("BY"));
}

/** UNTIL as RFC 5545 wants it: a date for an all-day series, and UTC for a timed one. */
export function untilValue({ start, zone }: Anchor, last: Moment): string {
  if (isDate(start)) return dateOf(last.local).replaceAll("-", "");
  const local = isDate(last.local) ? `${last.local}T23:59` : last.local;
  const utc = wallTime({ local, zone: last.zone ?? zone }, "UTC");
  return `${utc.replace(/[-:]/g, "")}${utc.endsWith(":59") ? "59" : "00"}Z`;
}

/** One spelling for each rule. Throws when it is not a rule that an event can have. */
export function normalRule(written: Rule, anchor: Anchor, zones: Zones): Rule {
  const rule = { ...written };
  if (Number(rule.INTERVAL) <= 1) delete rule.INTERVAL;
  if (Number(rule.COUNT) <= 0) delete rule.COUNT;
  if (rule.WKST === "MO") delete rule.WKST;
  for (const [name, value = ""] of Object.entries(rule)) {
    if (name.startsWith("BY")) rule[name] = [...new Set(value.split(","))].sort(byPlace).join(",");
  }
  if (rule.UNTIL) {
    const last = momentOf(rule.UNTIL, {}, zones);
    // The year 9999 means no end, and has no room for a change of zone.
    if (last.local >= "9999") delete rule.UNTIL;
    else rule.UNTIL = untilValue(anchor, isDate(anchor.start) ? { local: dayMeant(last, zones) } : last);
  }
  const problem = ruleProblem(writeRule(rule), anchor.start, anchor.zone);
  if (problem) throw new Error(`the rule "${clip(writeRule(rule), 60)}" cannot be used, as ${problem}`);
  // Throws on a value out of range, which the expander would pass over.
  ICAL.Recur.fromString(writeRule(rule));
  return rule;
}

function byPlace(a: string, b: string): number {
  const place = (value: string) =>
    (Number.parseInt(value, 10) || 0) * 7 + ((WEEKDAYS.indexOf(value.slice(-2)) + 6) % 7);
  return place(a) - place(b);
}
