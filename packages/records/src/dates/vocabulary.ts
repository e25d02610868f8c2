// French, English and German, as `simplify` leaves them.

function numbered(names: string[], first: number): Map<string, number> {
  return new Map(names.flatMap((forms, index) => forms.split(" ").map((form) => [form, first + index] as const)));
}

export const MONTHS = numbered(
  [
    "janvier january januar janner janv jan",
    "fevrier february februar fevr fev feb",
    "mars march marz maerz mar mrz",
    "avril april avr apr",
    "mai may",
    "juin june juni jun",
    "juillet july juli juil juill jul",
    "aout august aug",
    "septembre september sept sep",
    "octobre october oktober oct okt",
    "novembre november nov",
    "decembre december dezember dec dez",
  ],
  1,
);

export const WEEKDAYS = numbered(
  [
    "dimanche sunday sonntag",
    "lundi monday montag",
    "mardi tuesday dienstag",
    "mercredi wednesday mittwoch",
    "jeudi thursday donnerstag",
    "vendredi friday freitag",
    "samedi saturday samstag sonnabend",
  ],
  0,
);

/** They are ordinary words too, so they count only just before a date. */
const SHORT_WEEKDAYS = numbered(
  [
    "dim sun so",
    "lun lu mon mo",
    "mar ma tue tues",
    "mer me wed mi",
    "jeu je thu thur thurs do",
    "ven ve fri fr",
    "sam sa sat",
  ],
  0,
);

/** "Di" is Sunday in French and Tuesday in German. */
export function weekdaysNamed(word: string): number[] {
  const weekday = WEEKDAYS.get(word) ?? SHORT_WEEKDAYS.get(word);
  if (weekday !== undefined) return [weekday];
  return word === "di" ? [0, 2] : [];
}

/** The weekdays written in full in a folded text, plurals and "Samstagabend" included. */
export function weekdaysIn(folded: string): number[] {
  return folded.split(" ").flatMap((word) => WEEKDAYS.get(word.replace(/(s|abends?|nachmittags?)$/, "")) ?? []);
}

export const WEEKDAY_NAMES = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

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
  /\b(reportee?s?|deplacee?s?|avancee? au|nouvelle date|au lieu du|initialement|postponed|moved|rescheduled|new date|verschoben|verlegt|neuer termin|neues datum|statt)\b/;
export const SAYS_OFF = /\b(annulee?s?|reportee?s?|cancell?ed|postponed|abgesagt|verschoben|entfallt|fallt aus)\b/;
export const SAYS_NEXT = /\b(prochain|next|nachste[nr]?|kommende[nr]?)\b/;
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
