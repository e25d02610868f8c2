// Recognises, without understanding them, the words that make a text speak of a date or of a change of plan.

import { MONTH_NAMES, SHORT_WEEKDAY_NAMES, WEEKDAY_NAMES } from "@vigie/contracts";

const MONTHS = MONTH_NAMES.map((names) => names.join("|"));
const WEEKDAYS = `(?:${WEEKDAY_NAMES.flat().join("|")})s?`;
const SHORT_WEEKDAYS = SHORT_WEEKDAY_NAMES.flat().join("|");
const JOINERS =
  "le|du|au|et|de|à|er|h|am|pm|um|ab|bis|vom|uhr|from|to|at|of|st|nd|rd|th|today|heute|tomorrow|demain|morgen";

const words = (alternatives: string, flags = "iu") => new RegExp(`(?<!\\p{L})(?:${alternatives})(?!\\p{L})`, flags);

export const MONTH = MONTHS.join("|");
const MONTH_WORD = words(MONTH);
const MONTH_WORDS = MONTHS.map((names) => words(names));
const WEEKDAY_WORD = words(WEEKDAYS);
const ANY_DATE_WORD = words(`${MONTH}|${WEEKDAYS}|${SHORT_WEEKDAYS}|${JOINERS}`, "giu");
const NUMERIC_DATE = /(?<!\d)(?:\d{4}-\d\d-\d\d|\d{1,2}[./]\d{1,2}[./]|\d{1,2}\/\d{1,2})/;
const DAY_NUMBER = /(?<!\d)\d{1,2}(?!\d)/;

/** Captures the hour, the minutes, and the a or p of a twelve-hour time with or without minutes. */
export const TIME = /(?<![\d:])(\d{1,2})(?:[:h](\d\d)(?::\d\d)?(?: ?([ap])\.?m\b)?| ?(?:h|uhr|heures|([ap])\.?m)\b)/gi;

/** What is said not to take place. Any "pas de" would take in "pas de base" and "pas de partenaire requis". */
const NOT_HELD =
  "(?:pas d[e'’] ?|keine?n? |no )(?:cours|soirée|bal|pratique|séance|répétition|atelier|stage|milonga|concert|" +
  "kurs|training|unterricht|veranstaltung|probe|tanz|class|lesson|session|meeting|danc|" +
  "(?:[\\p{L}-]+ ){1,3}(?:les?|ce|cette|du|pendant|durant|en|am|vom|im|während|on|this|during) )";

const CHANGE_OF_PLAN = new RegExp(
  `(?<!\\p{L})(?:${NOT_HELD}|annul|cancel|postpon|reschedul|déplac[ée]|suspend|relâche|n['’]a(?:ura|uront)? pas|` +
    "(?:reportée?s?|fermée?s?|fermera|moved|closed|sauf|excepté?|außer)(?!\\p{L})|(?<!la )fermeture|no longer|will not|" +
    "won['’]t|abgesagt|absage|verschob|verlegt|entf[äa]ll|f[äa]ll(?:t|en) aus|geschlossen|désormais|dorénavant|" +
    "from now on|ab sofort)|~~",
  "iu",
);

/** From 1, or 0 for a text that names none. */
export function monthIn(text: string): number {
  return MONTH_WORDS.findIndex((month) => month.test(text)) + 1;
}

export function mentionsDate(text: string): boolean {
  return NUMERIC_DATE.test(text) || WEEKDAY_WORD.test(text) || (MONTH_WORD.test(text) && DAY_NUMBER.test(text));
}

export function mentionsTime(text: string): boolean {
  return text.search(TIME) >= 0;
}

/** Such a text can bear on any entry of the page, however far from it. */
export function changesPlans(text: string): boolean {
  return CHANGE_OF_PLAN.test(text);
}

/** A word or two, such as "Annulé", is a badge on one entry and not a notice. */
export function isBadge(text: string): boolean {
  return changesPlans(text) && text.split(" ").length <= 3;
}

/** A block that is a date and nothing else acts as a heading: a `period` such as "Mars 2027", or a `day`. */
export function datelineKind(text: string): "period" | "day" | undefined {
  if (text.length > 80 || /\p{L}/u.test(text.replace(ANY_DATE_WORD, ""))) return undefined;
  if (mentionsDate(text) || /^\d{1,2}$/.test(text)) return "day";
  return MONTH_WORD.test(text) || /^\D*20\d\d\D*(?:20\d\d\D*)?$/.test(text) ? "period" : undefined;
}
