// French, English and German, as `simplify` leaves them.

import { MONTH_NAMES, SHORT_WEEKDAY_NAMES, WEEKDAY_NAMES } from "@vigie/contracts";
import { simplify } from "../text/fold.ts";

function numbered(names: string[][], first: number): Map<string, number> {
  return new Map(names.flatMap((forms, index) => forms.map((form) => [simplify(form), first + index] as const)));
}

export const MONTHS = numbered(MONTH_NAMES, 1);
export const WEEKDAYS = numbered(WEEKDAY_NAMES, 0);

/** Abbreviations are ordinary words too, so this is only for a word beside a date. */
export function weekdaysNamed(word: string): number[] {
  const weekday = WEEKDAYS.get(word);
  if (weekday !== undefined) return [weekday];
  return SHORT_WEEKDAY_NAMES.flatMap((forms, index) => (forms.includes(word) ? index : []));
}

/** The weekdays written in full in a folded text, plurals and "Samstagabend" included. */
export function weekdaysIn(folded: string): number[] {
  return folded.split(" ").flatMap((word) => WEEKDAYS.get(word.replace(/(s|abends?|nachmittags?)$/, "")) ?? []);
}

export const ENGLISH_WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

const fullWeekdays = [...WEEKDAYS.keys()].join("|");

// These apply to folded text.
export const SAYS_REPEATS = new RegExp(
  `\\b(tou(te)?s les|chaque|hebdo\\w*|mensuel\\w*|quotidien\\w*|sur deux|(du|par) mois|par semaine|every|each|daily|` +
    `(bi)?weekly|monthly|fortnightly|of the month|jede[nrs]?|jeweils|immer|alle \\w+ wochen|\\w*taglich|` +
    `\\w*wochentlich|monatlich|im monat|(${fullWeekdays})s)\\b`,
);
export const SAYS_UNDATED_EXCEPTION =
  /\b(sauf|hors|except|excluding|not (in|during)|ausser\w*|ausgenommen|nicht (in|an|wahrend))( \w+){0,4} (vacances|feries|holidays?|\w*ferien|feiertagen?)\b/;
export const SAYS_MOVED =
  /\b(reportee?s?|deplacee?s?|avancee? au|nouvelle date|au lieu du|initialement|postponed|moved|rescheduled|new date|verschoben|verlegt|neuer termin|neues datum|exceptionnellement|exceptionally|ausnahmsweise|instead of|(?<!finde[nt] .{0,120})statt)\b/;
export const SAYS_NEW_DATE =
  /\b(?:(?:reportee?s?|deplacee?s?|avancee?s?) au|nouvelle date|(?:postponed|moved|rescheduled) (?:to|until|for)|new date|(?:verschoben|verlegt) auf|neuer termin|neues datum)\b/;
/** At either end of a title. */
export const MARKS_CANCELLED =
  /^(annulee?s?|cancell?ed|abgesagt)\b|\b(annulee?s?|cancell?ed|abgesagt|entfallt|fallt aus)$/;
export const SAYS_OFF = /\b(annulee?s?|reportee?s?|cancell?ed|postponed|abgesagt|verschoben|entfallt|fallt aus)\b/;
export const SAYS_NEXT = /\b(prochain|next|nachste[nr]?|kommende[nr]?)\b/;
export const SAYS_NEXT_WEEK = /\b(semaine prochaine|next week(?! end)|(nachste|kommende)[nr]? woche)\b/;
export const SAYS_THIS = /\b(ce|this|diese[nrs]?)\b/;
export const SAYS_WEEKEND = /\b(week ?end|wochenende)\b/;
export const DAYS_FROM_TODAY: [RegExp, number][] = [
  [/\b(apres demain|day after tomorrow|ubermorgen)\b/, 2],
  [/\b(aujourd hui|ce soir|ce matin|cet apres midi|today|tonight|this (evening|afternoon)|heute)\b/, 0],
  [/\b(demain|tomorrow|morgen)\b/, 1],
];
/** A year in such a line says nothing about the events below it. */
export const SAYS_PAGE_AGE =
  /\b(copyright|droits|rights|rechte|depuis|since|seit|mise? a jour|updated|aktualisiert|stand|fondee?|founded|gegrundet)\b/;
