// Signs that a text gives a date. They only decide what is grouped and what is never dropped; the model reads the date.

import { MONTH_NAMES, SHORT_WEEKDAY_NAMES, WEEKDAY_NAMES } from "@vigie/contracts";

const MONTH = `(?:${MONTH_NAMES.flat().join("|")})`;
// Two letters before a number are too often something else, such as "Fr. 20".
const WEEKDAY = `(?:${[...WEEKDAY_NAMES, ...SHORT_WEEKDAY_NAMES]
  .flat()
  .filter((name) => name.length > 2)
  .join("|")})`;
const DAY = "(?:3[01]|[12]\\d|0?[1-9])";
const WORD_END = "(?![a-zà-ÿ])";

const DATE = new RegExp(
  [
    `(?<![\\d.])${DAY}(?:\\. ?(?:1[0-2]|0?[1-9])\\.|\\.(?:1[0-2]|0[1-9])(?!\\d)|/${DAY}(?!\\d)|-\\d\\d-20\\d\\d)`,
    "\\b20\\d\\d[-/]\\d\\d[-/]\\d\\d",
    `(?<!\\d)${DAY}(?:er|st|nd|rd|th)?[ ./-]{0,3}(?:de |of )?${MONTH}${WORD_END}`,
    `\\b(?:${MONTH}|${WEEKDAY})[ .,]{0,3}${DAY}(?![\\d:h])`,
  ].join("|"),
  "i",
);
const TIME = /(?<![\d:])[012]?\d(?::[0-5]\d|(?:\.[0-5]\d)? ?(?:[ap]\.?m\b|uhr\b)| ?h(?:[0-5]\d)?\b)/i;
const DATE_WORDS = new RegExp(
  `(?<![a-zà-ÿ])(?:${MONTH}|${WEEKDAY}|from|until|date|datum|time|uhr|bis|vom|dès)${WORD_END}`,
  "gi",
);

const WEEKLY = new RegExp(`(?<![a-zà-ÿ])(?:${WEEKDAY_NAMES.flat().join("|")})s?${WORD_END}`, "i");
const IN_ANY_LANGUAGE = /(?<!\d)\d\d?\.? \p{L}{3,12},? 20\d\d/u;

/** Looser than a date or a time: a weekday alone, or a date in a language that is not known here. */
export function hintsAtWhen(text: string): boolean {
  return hasTime(text) || WEEKLY.test(text) || IN_ANY_LANGUAGE.test(text);
}

export function hasDate(text: string): boolean {
  return /\d/.test(text) && DATE.test(text);
}

export function hasTime(text: string): boolean {
  return TIME.test(text);
}

/** False for a line that gives a date or a time and names nothing. */
export function hasWords(text: string): boolean {
  return text.length > 80 || /\p{L}{3}/u.test(text.replace(DATE_WORDS, ""));
}
