import { localFrom, type Moment } from "../calendar/moment.ts";

/** Which comes first in 01/02/2027. */
export type DateOrder = "dmy" | "mdy";

const MONTHS = [
  "january janvier januar janner",
  "february fevrier februar",
  "march mars marz maerz mrz",
  "april avril",
  "may mai",
  "june juin juni",
  "july juillet juli",
  "august aout",
  "september septembre",
  "october octobre oktober",
  "november novembre",
  "december decembre dezember",
].map((names) => names.split(" "));

const WEEKDAY = /^(?:le |am )?(?:mo|tu|we|th|fr|sa|su|lu|ma|me|je|ve|di|do|mi)[a-z]*\.?,? (?:le |den )?/;
const YEAR_FIRST = /^(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))(?!\d)/;
const NUMERIC = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)/;
const DAY_FIRST = /^(\d\d?)(?:er|st|nd|rd|th|\.)?[ -]?([a-z]{3,9})\.?,?[ -](\d{4}|(?<=-)\d\d)(?!\d)/;
const MONTH_FIRST = /^([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})(?!\d)/;
const CLOCK =
  /^(\d\d?)(?:(?:[:.]| ?h ?)?(\d\d)(?::?\d\d(?:\.\d+)?)?)? ?(h|uhr|[ap]\.?m\.?)? ?(z|utc|gmt)? ?(?:([+-])(\d\d):?(\d\d)?)?(?:\[[\w/+-]+\])?$/;

function simplified(text: string): string {
  return text.slice(0, 100).normalize("NFKD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").trim().toLowerCase();
}

function monthOf(name = ""): number {
  const matches = MONTHS.flatMap((names, index) => (names.some((full) => full.startsWith(name)) ? index + 1 : []));
  return matches.length === 1 ? (matches[0] ?? 0) : 0;
}

function readDay(
  text: string,
  order: DateOrder,
): { parts: (string | number | undefined)[]; length: number } | undefined {
  let match = YEAR_FIRST.exec(text);
  if (match) return { parts: [match[1], match[2] ?? match[4], match[3] ?? match[5]], length: match[0].length };
  match = NUMERIC.exec(text);
  if (match) {
    // Nobody writes the month first with full stops.
    const [day, month] = order === "dmy" || match[2] === "." ? [match[1], match[3]] : [match[3], match[1]];
    return { parts: [match[4], month, day], length: match[0].length };
  }
  match = DAY_FIRST.exec(text);
  if (match) return { parts: [match[3], monthOf(match[2]), match[1]], length: match[0].length };
  match = MONTH_FIRST.exec(text);
  return match ? { parts: [match[3], monthOf(match[1]), match[2]], length: match[0].length } : undefined;
}

/** A time of day on a date: 20:30, 20h30, 8:30 pm, 20.30 Uhr, 20:30:00+01:00. */
export function readTime(date: string, text: string): Moment | undefined {
  const [, hours, minutes, unit = "", utc, sign, offsetHours = "", offsetMinutes = "00"] =
    CLOCK.exec(simplified(text)) ?? [];
  if (hours === undefined || (minutes === undefined && unit === "")) return undefined;
  const half = /^[ap]/.test(unit);
  if ((half && Number(hours) > 12) || Number(offsetHours) > 14 || Number(offsetMinutes) > 59) return undefined;
  const hour = half ? (Number(hours) % 12) + (unit.startsWith("p") ? 12 : 0) : Number(hours);
  const [year = 0, month = 0, day = 0] = date.split("-").map(Number);
  const local = localFrom(year, month, day, hour, Number(minutes ?? 0));
  const zone = sign ? `${sign}${offsetHours}:${offsetMinutes}` : utc && "+00:00";
  return local ? { local, zone } : undefined;
}

/**
 * A date with its year, in figures or in English, French or German, and any time after it. `unread` is what follows
 * the date and is no time.
 */
export function readDate(text: string, order: DateOrder): (Moment & { unread?: string }) | undefined {
  const whole = simplified(text);
  // "mar." is a Tuesday or a month.
  const simple = MONTH_FIRST.test(whole) ? whole : whole.replace(WEEKDAY, "");
  const found = readDay(simple, order);
  const [year = 0, month = 0, day = 0] = found?.parts.map(Number) ?? [];
  const local = found && localFrom(year < 100 ? year + 2000 : year, month, day);
  if (!local) return undefined;
  const rest = simple.slice(found.length);
  if (/^(t|z|[+-]\d\d:\d\d)?$/.test(rest)) return { local };
  const time = rest.replace(/^(?:t|[ ,@-]*(?:(?:at|a|um|des|ab) )?)/, "");
  return readTime(local, time) ?? { local, unread: time };
}

/** The same, when the order of day and month makes no difference or only one order gives a date. */
export function readCertainDate(text: string): ReturnType<typeof readDate> {
  const [dayFirst, monthFirst] = [readDate(text, "dmy"), readDate(text, "mdy")];
  return dayFirst && monthFirst && dayFirst.local !== monthFirst.local ? undefined : (dayFirst ?? monthFirst);
}
