import { simplify } from "../text/fold.ts";
import { MONTHS, WEEKDAYS, weekdaysNamed } from "./vocabulary.ts";

/** What a text says around one day of the year. */
export interface Mention {
  /** False for "samedi 13", whose month is elsewhere. */
  withMonth: boolean;
  year?: number;
  /** Any of them would agree with the text. Empty when it names none. */
  weekdays: number[];
}

const TIME = /(?<![\d./-])\d\d?(?:[h:]\d\d|\.\d\d ?(?:uhr|h|[ap]m)\b| ?(?:h(?: \d\d\b(?! ?[a-z]{3}))?|uhr|[ap]m)\b)/g;
const TOKEN = /\d{4}[-/]\d\d[-/]\d\d|\d\d?[./-] ?\d\d?[./-] ?\d{4}|\d\d?[./]\d\d?(?:[./]\d\d)?(?!\d)|\d+|\p{L}+/gu;
const JOINING = new Set("er st nd rd th le the den dem der of au a et and to bis und am du".split(" "));
const REACH = 24;

/** The words, numbers and numeric dates of a text, without its clock times. */
export function dateTokens(text: string): string[] {
  const tokens = simplify(text).replace(TIME, " t ").match(TOKEN) ?? [];
  // "12/13 mars" is two days.
  return tokens.flatMap((token, at) =>
    /^\d\d?\/\d\d?$/.test(token) && MONTHS.has(tokens[at + 1] ?? "") ? token.split("/") : token,
  );
}

const isYear = (token: string) => /^(19|20)\d\d$/.test(token);
const isPassed = (token: string) =>
  /^\d\d?$/.test(token) || JOINING.has(token) || (weekdaysNamed(token).length > 0 && token !== "mar");

function numericDate(token: string): { first: number; second: number; year?: number } | undefined {
  if (!/^\d+[./-]/.test(token)) return undefined;
  const [a = 0, b = 0, c] = token.split(/[./-]/).map(Number);
  return a > 31 ? { first: c ?? 0, second: b, year: a } : { first: a, second: b, year: c && (c < 100 ? 2000 + c : c) };
}

/** The month and year that follow a day, past the other days of a list or a range. */
function readForward(tokens: string[], at: number): { month?: number; year?: number } {
  let month: number | undefined;
  let latest = 0;
  for (const token of tokens.slice(at + 1, at + REACH)) {
    const numeric = numericDate(token);
    latest = numeric?.second ?? MONTHS.get(token) ?? latest;
    month ??= latest || undefined;
    const year = isYear(token) ? Number(token) : numeric?.year;
    // In "30 décembre au 2 janvier 2028", the year is that of the end.
    if (year) return { month, year: month && latest < month ? year - 1 : year };
    if (!numeric && !MONTHS.has(token) && !isPassed(token)) break;
  }
  return { month };
}

/** For "March 12-14" and "Mars 2027 … samedi 13". */
function readBackward(tokens: string[], at: number): { month?: number; year?: number } {
  let year: number | undefined;
  for (const token of tokens.slice(Math.max(0, at - REACH), at).reverse()) {
    if (MONTHS.has(token)) return { month: MONTHS.get(token), year };
    if (isYear(token)) year = Number(token);
    else if (!isPassed(token)) break;
  }
  return {};
}

function weekdaysAround(tokens: string[], at: number, monthFirst: boolean): number[] {
  const weekdays: number[] = [];
  const from = monthFirst && MONTHS.has(tokens[at - 1] ?? "") ? at - 1 : at;
  for (const token of tokens.slice(Math.max(0, from - 5), from).reverse()) {
    // "Vendredi et samedi 12 et 13" names both; "du lundi au 13" names none for the 13th.
    const named = weekdays.length === 0 || WEEKDAYS.has(token) ? weekdaysNamed(token) : [];
    const joins = weekdays.length > 0 ? JOINING.has(token) : /^(le|the|den|dem|der)$/.test(token);
    if (named.length === 0 && !joins) break;
    weekdays.push(...named);
  }
  return weekdays;
}

/** How a text mentions the month and day of `date`, if it does. The fullest mention wins. */
export function mentionOf(tokens: string[], date: string): Mention | undefined {
  const [year, month, day] = date.slice(0, 10).split("-").map(Number);
  const mentions = tokens.flatMap((token, at): Mention[] => {
    if (token.charCodeAt(0) > 57) return [];
    const numeric = numericDate(token);
    if (numeric) {
      const { first, second } = numeric;
      const matches = (first === day && second === month) || (first === month && second === day);
      return matches ? [{ withMonth: true, year: numeric.year, weekdays: weekdaysAround(tokens, at, false) }] : [];
    }
    if (token.length > 2 || Number(token) !== day) return [];
    const ahead = readForward(tokens, at);
    if (ahead.month === month)
      return [{ withMonth: true, year: ahead.year, weekdays: weekdaysAround(tokens, at, false) }];
    const behind = readBackward(tokens, at);
    const weekdays = weekdaysAround(tokens, at, true);
    // In "March 30 - April 2" the 30 looks ahead to April, but March is beside it.
    if (
      behind.month === month &&
      (!ahead.month || (MONTHS.has(tokens[at - 1] ?? "") && !/^\d/.test(tokens[at - 2] ?? "")))
    ) {
      const wraps = ahead.month && ahead.year && ahead.month < (month ?? 0);
      return [{ withMonth: true, year: wraps ? Number(ahead.year) - 1 : (ahead.year ?? behind.year), weekdays }];
    }
    return ahead.month || behind.month ? [] : [{ withMonth: false, weekdays }];
  });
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
    return MONTHS.has(token) && beside.some((other) => /^\d\d?$/.test(other ?? ""));
  });
}
