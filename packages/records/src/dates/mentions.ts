import { simplify } from "../text/fold.ts";
import { weekdayOf } from "./local-time.ts";
import { MONTHS, WEEKDAYS, weekdaysIn, weekdaysNamed } from "./vocabulary.ts";

/** What a text says around one day of the year. */
export interface Mention {
  /** False for "samedi 13", whose month is elsewhere. */
  withMonth: boolean;
  year?: number;
  /** Any of them would agree with the text. Empty when it names none. */
  weekdays: number[];
}

const TIME =
  /(?<![\d./-])\d\d?(?:[h:]\d\d|\.\d\d ?(?:uhr|h|[ap]m)\b| ?(?:h(?: \d\d\b(?! ?[a-z]{3}|[./]\d))?|uhr|[ap]m)\b)/g;
const TOKEN = /\d{4}[-/]\d\d[-/]\d\d|\d\d?[./-] ?\d\d?[./-] ?\d{4}|\d\d?[./]\d\d?(?:[./]\d\d)?(?!\d)|\d+|\p{L}+/gu;
const JOINING = new Set("er st nd rd th le the den dem der of au a et and to bis und am du".split(" "));
const REACH = 24;
/** Farther than this from the model's year, a number after a date is a postcode or a theme: "1920s Night". */
const MOST_YEARS_OFF = 20;
/** "Dance with me – 13 March" and "15 Fr. – 13 mars" name no weekday. */
const NO_WEEKDAY = /(?<=[a-z\d][ .])(?:me|so|do|sun|sam|fr)(?=\.? ?[-–—:|\n]\s*\d)/g;
/** "12/13.03.2027" */
const TWO_DAYS = /(?<![\d./])(\d\d?)\/(?=\d\d?\.\d)/g;
/** "August '27" */
const SHORT_YEAR = /(?<=[a-z]\.? )['’](?=\d\d\b)/g;

/** The words, numbers and numeric dates of a text, without its clock times. */
export function dateTokens(text: string): string[] {
  const tokens =
    simplify(text)
      .replace(NO_WEEKDAY, " t ")
      .replace(TIME, " t ")
      .replace(TWO_DAYS, "$1 ")
      .replace(SHORT_YEAR, "20")
      .match(TOKEN) ?? [];
  // "12/13 mars" is two days.
  return tokens.flatMap((token, at) =>
    /^\d\d?\/\d\d?$/.test(token) && MONTHS.has(tokens[at + 1] ?? "") ? token.split("/") : token,
  );
}

const isYear = (token: string, near: number) => token.length === 4 && Math.abs(Number(token) - near) <= MOST_YEARS_OFF;
const isDay = (token = "") => /^\d\d?$/.test(token);
const isPassed = (token: string) =>
  isDay(token) || JOINING.has(token) || (weekdaysNamed(token).length > 0 && token !== "mar");

function numericDate(token: string): { first: number; second: number; year?: number } | undefined {
  if (!/^\d+[./-]/.test(token)) return undefined;
  const [a = 0, b = 0, c] = token.split(/[./-]/).map(Number);
  return a > 31 ? { first: c ?? 0, second: b, year: a } : { first: a, second: b, year: c && (c < 100 ? 2000 + c : c) };
}

/** The month and year that follow a day, past the other days of a list or a range. */
function readForward(tokens: string[], at: number, near: number): { month?: number; year?: number } {
  let month: number | undefined;
  let latest = 0;
  for (const token of tokens.slice(at + 1, at + REACH)) {
    const numeric = numericDate(token);
    // "20.30" is a time.
    if (numeric && !numeric.year && (numeric.second > 12 || numeric.second === 0)) break;
    latest = numeric?.second ?? MONTHS.get(token) ?? latest;
    month ??= latest || undefined;
    const year = isYear(token, near) ? Number(token) : numeric?.year;
    // In "30 décembre au 2 janvier 2028", the year is that of the end.
    if (year) return { month, year: month && latest < month ? year - 1 : year };
    if (!numeric && !MONTHS.has(token) && !isPassed(token)) break;
  }
  return { month };
}

/** For "March 12-14" and "Mars 2027 … samedi 13". */
function readBackward(tokens: string[], at: number, near: number): { month?: number; year?: number } {
  let year: number | undefined;
  for (const token of tokens.slice(Math.max(0, at - REACH), at).reverse()) {
    if (MONTHS.has(token)) return { month: MONTHS.get(token), year };
    if (isYear(token, near)) year = Number(token);
    else if (!isPassed(token)) break;
  }
  return {};
}

/** The weekdays just before the date that begins at `from`. */
function weekdaysBefore(tokens: string[], from: number): number[] {
  const weekdays: number[] = [];
  for (let at = from - 1; at >= Math.max(0, from - 5); at--) {
    const token = tokens[at] ?? "";
    // "Sa/So 13./14." names both; "du lundi au 13" and "6 Mar, 13 Mar" name none for the 13th.
    const named = token === "mar" && isDay(tokens[at - 1]) ? [] : weekdaysNamed(token);
    const joins = weekdays.length > 0 ? JOINING.has(token) : /^(le|the|den|dem|der)$/.test(token);
    if (named.length === 0 && !joins) break;
    weekdays.push(...named);
  }
  return weekdays;
}

/** The weekdays given to the date whose first token is at `from` and whose day is at `at`. */
function weekdaysAround(tokens: string[], from: number, at: number, date: string): number[] {
  const before = weekdaysBefore(tokens, from);
  if (before.length > 0) return before;
  const rest = tokens.slice(at + 1, at + 6);
  const next = rest.findIndex((token) => !MONTHS.has(token) && !/^(\d{4}|er|st|nd|rd|th)$/.test(token));
  const [after = "", following] = next < 0 ? [] : rest.slice(next);
  // In "13 mars (samedi)" it is the date's own, unless it opens something else.
  if (WEEKDAYS.has(after) && following === undefined) return weekdaysNamed(after);
  // One that opens a list, as in "les samedis 6, 13 et 20", can confirm a date but not contradict it.
  const opening = tokens
    .slice(Math.max(0, from - REACH), from)
    .findLast((token) => !/^\d/.test(token) && !JOINING.has(token) && !MONTHS.has(token));
  const loose = [...weekdaysNamed(after), ...weekdaysIn(opening ?? "")];
  return loose.includes(weekdayOf(date)) ? [weekdayOf(date)] : [];
}

/** How a text mentions the month and day of `date`, if it does. The fullest mention wins. */
export function mentionOf(tokens: string[], date: string): Mention | undefined {
  const [year = 0, month = 0, day = 0] = date.slice(0, 10).split("-").map(Number);
  const mentionAt = (token: string, at: number): Mention | undefined => {
    const weekdaysFrom = (from: number) => weekdaysAround(tokens, from, at, date);
    const numeric = numericDate(token);
    if (numeric) {
      const { first, second } = numeric;
      const maySwap = !/^\d{4}/.test(token);
      const matches = (first === day && second === month) || (maySwap && first === month && second === day);
      return matches ? { withMonth: true, year: numeric.year, weekdays: weekdaysFrom(at) } : undefined;
    }
    if (token.length > 2 || Number(token) !== day) return undefined;
    const ahead = readForward(tokens, at, year);
    // "mar." is the French Tuesday as well as March.
    const isTuesday =
      tokens[at - 1] === "mar" &&
      (month === 3 ? MONTHS.has(tokens[at + 1] ?? "") && !isDay(tokens[at + 2]) : weekdayOf(date) === 2);
    const monthFirst = !isTuesday && MONTHS.get(tokens[at - 1] ?? "") === month && !isDay(tokens[at - 2]);
    const weekdays = weekdaysFrom(monthFirst ? at - 1 : at);
    if (ahead.month === month) return { withMonth: true, year: ahead.year, weekdays };
    const behind = readBackward(tokens, isTuesday ? at - 1 : at, year);
    // In "March 30 - April 2" the 30 looks ahead to April, but March is beside it.
    if (behind.month === month && (!ahead.month || monthFirst)) {
      const wraps = ahead.month && ahead.year && ahead.month < month;
      return { withMonth: true, year: wraps ? Number(ahead.year) - 1 : (ahead.year ?? behind.year), weekdays };
    }
    // "13. 3." and "06-03"; but "2, 3" is a list of days.
    const next = tokens[at + 1] ?? "";
    if (!ahead.month && isDay(next) && Number(next) === month && (day > month || next.startsWith("0")))
      return { withMonth: true, year: ahead.year, weekdays };
    return ahead.month || behind.month ? undefined : { withMonth: false, weekdays };
  };
  const mentions: Mention[] = [];
  for (const [at, token] of tokens.entries()) {
    const mention = token.charCodeAt(0) > 57 ? undefined : mentionAt(token, at);
    if (mention) mentions.push(mention);
  }
  const rank = (found: Mention) =>
    Number(found.withMonth) * 8 +
    Number(found.year === year) * 4 +
    Number(Boolean(found.year)) * 2 +
    Math.min(found.weekdays.length, 1);
  return mentions.sort((a, b) => rank(b) - rank(a))[0];
}

/** Whether a text gives any day with its month. */
export function showsADate(tokens: string[]): boolean {
  return tokens.some((token, at) => {
    if (numericDate(token)?.year) return true;
    const beside = [tokens[at - 1], tokens[at + 1], tokens[at - 1] === "er" ? tokens[at - 2] : ""];
    return MONTHS.has(token) && beside.some((other) => isDay(other));
  });
}

/** Whether a weekday has its date beside it, as in "samedi 20.03", and so is not counted from any day. */
export function numbersAWeekday(tokens: string[]): boolean {
  return tokens.some((token, at) => {
    const next = tokens[at + 1] ?? "";
    const month = numericDate(next)?.second ?? 0;
    // "Samedi 20-23h" gives hours.
    return WEEKDAYS.has(token) && ((isDay(next) && !isDay(tokens[at + 2])) || (month >= 1 && month <= 12));
  });
}
