// Signs that a text gives a date. They only decide what is grouped and what is never dropped; the model reads the date.

const MONTH =
  "(?:jan(?:v|vier|uary?|uari)?|jänner|f[eé][bv]r?(?:ier|uary?|uari|ero)?|mar(?:s|ch|zo|ço)?|m(?:ä|ae)rz?|mrz|maart|" +
  "a[pbv]r(?:il|ile)?|ma[iy]o?|maggio|mei|juin|jun[ei]?o?|juil(?:let)?|jul[iy]?o?|ao[uû]t|aug(?:ust|ustus)?|agosto|" +
  "sept?(?:emb(?:er|re)|iembre)?|o[ck]t(?:ob(?:er|re)|ubre)?|nov(?:emb(?:er|re)|iembre)?|d[eé][cz](?:emb(?:er|re))?|" +
  "enero|gennaio|febbraio|giugno|luglio|settembre|ottobre|dici?embre)";
const WEEKDAY =
  "(?:(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|" +
  "(?:mon|tues|wednes|thurs|fri|satur|sun)day|lun|mer|jeu|ven|sam|dim|mon|tue|wed|thu|fri|sat|sun)";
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
