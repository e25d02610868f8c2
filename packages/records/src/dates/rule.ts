import { DAY_MS, describeError } from "@vigie/runtime";
import { RRuleTemporal } from "rrule-temporal";
import { hasTime, localAt, wallAt, wallMs, weekdayOf } from "./local-time.ts";

const WEEKDAYS = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"];
const PARTS =
  /^(FREQ|INTERVAL|COUNT|UNTIL|WKST|RSCALE|SKIP|BY(DAY|MONTH(DAY)?|YEARDAY|WEEKNO|SETPOS|HOUR|MINUTE|SECOND))$/;
const MAX_STARTS_A_DAY = 24;
const MAX_COUNT = 10_000;
const MAX_PERIODS = 50_000;

export type RuleParts = Record<string, string | undefined>;

export function ruleParts(rule: string): RuleParts {
  const pairs = rule
    .toUpperCase()
    .replace(/^RRULE:|\s/g, "")
    .split(";")
    .map((part) => part.split("="));
  return Object.fromEntries(pairs.filter(([name = "", value]) => PARTS.test(name) && value));
}

/** One spelling for each rule, `FREQ` first as old calendar programs need. */
export function writeRule({ FREQ, ...parts }: RuleParts): string {
  const rest = Object.entries(parts)
    .filter(([name, value]) => value !== undefined && !(name === "INTERVAL" && value === "1"))
    .map(([name, value = ""]) => `${name}=${name === "UNTIL" ? value.replace(/[-:]/g, "") : value}`);
  return [`FREQ=${FREQ}`, ...rest.sort()].join(";");
}

/** The days on which a rule falls, such as `WE`, `1FR` or `15`, to tell two series apart. */
export function ruleDays(rule: string, start: string): string[] {
  const { FREQ, BYDAY, BYMONTHDAY, BYSETPOS = "" } = ruleParts(rule);
  if (BYDAY) return BYDAY.split(",").map((day) => `${BYSETPOS}${day}`.replace("+", ""));
  if (FREQ === "WEEKLY") return WEEKDAYS.slice(weekdayOf(start), weekdayOf(start) + 1);
  return FREQ === "MONTHLY" || FREQ === "YEARLY"
    ? (BYMONTHDAY ?? `${Number(start.slice(8, 10))}`).split(",")
    : WEEKDAYS;
}

/** The last wall-clock instant that `UNTIL` allows; NaN when it is not a date. */
export function untilWall(until: string, zone: string): number {
  const [, year, month, day, hour, minute, second = "00", utc] =
    /^(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)?(Z)?)?$/.exec(until.replace(/[-:]/g, "")) ?? [];
  if (hour === undefined) return Date.parse(`${year}-${month}-${day}T23:59:59Z`);
  const time = new Date(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`);
  return utc && !Number.isNaN(time.getTime()) ? wallAt(time, zone) : time.getTime();
}

function tooDense({ FREQ, BYHOUR = "", BYMINUTE = "", BYSECOND = "" }: RuleParts): boolean {
  if (FREQ === "SECONDLY" || FREQ === "MINUTELY" || BYSECOND.includes(",")) return true;
  return (FREQ === "HOURLY" ? 24 : BYHOUR.split(",").length) * BYMINUTE.split(",").length > MAX_STARTS_A_DAY;
}

/**
 * The local starts that a rule gives between two wall-clock instants, both included. Rules repeat on the wall clock,
 * so they are expanded as if in UTC, where no clock ever changes.
 */
export function expandRule(
  { rule, start, zone }: { rule: string; start: string; zone: string },
  fromWall: number,
  toWall: number,
): { starts: string[] } | { problem: string } {
  const { UNTIL, ...parts } = ruleParts(rule);
  if (!/^(SECOND|MINUTE|HOUR|DAI|WEEK|MONTH|YEAR)LY$/.test(parts.FREQ ?? ""))
    return { problem: "it has no valid FREQ" };
  if (tooDense(parts)) return { problem: `it gives more than ${MAX_STARTS_A_DAY} starts a day` };
  if (Number(parts.COUNT) > MAX_COUNT) return { problem: `its COUNT is over ${MAX_COUNT}` };
  const last = Math.min(toWall, UNTIL ? untilWall(UNTIL, zone) : toWall);
  if (Number.isNaN(last)) return { problem: "its UNTIL is not a date" };
  const first = Math.max(fromWall, wallMs(start));
  if (last < first) return { starts: [] };
  try {
    const dtstart = `${localAt(wallMs(start), true).replace(/[-:]/g, "")}00Z`;
    const expansion = new RRuleTemporal({
      rruleString: `DTSTART:${dtstart}\nRRULE:${writeRule(parts)}`,
      maxIterations: MAX_PERIODS,
      includeDtstart: true,
    });
    const found = expansion.between(new Date(first), new Date(last), true);
    return { starts: found.map((time) => localAt(time.epochMilliseconds, hasTime(start))) };
  } catch (error) {
    return { problem: describeError(error) };
  }
}

/** Why a rule cannot be expanded, if it cannot. */
export function ruleProblem(rule: string, start: string, zone: string): string | undefined {
  const expanded = expandRule({ rule, start, zone }, wallMs(start), wallMs(start) + DAY_MS);
  return "problem" in expanded ? expanded.problem : undefined;
}
