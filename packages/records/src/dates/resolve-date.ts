import { addDays, daysBetween } from "@vigie/runtime";
import type { Age } from "../reading/first-seen.ts";
import type { Flag } from "../record.ts";
import { foldText } from "../text/fold.ts";
import type { PageText } from "../text/page-text.ts";
import { exists, weekdayOf } from "./local-time.ts";
import { dateTokens, type Mention, mentionOf, numbersAWeekday, showsADate } from "./mentions.ts";
import {
  DAYS_FROM_TODAY,
  ENGLISH_WEEKDAYS,
  SAYS_NEXT,
  SAYS_NEXT_WEEK,
  SAYS_REPEATS,
  SAYS_THIS,
  SAYS_WEEKEND,
  weekdaysIn,
} from "./vocabulary.ts";
import { labelledYear, type YearLabel } from "./year-labels.ts";

/** What a page says about one entry's date. */
export interface DateContext {
  evidence: string;
  /** The lines that hold the entry; empty for a poster. */
  ownText: string;
  page: Pick<PageText, "mentionOf" | "namesMonth">;
  yearLabel(year: number): YearLabel | undefined;
  firstSeen: Age;
  /** The day from which the model counted. */
  today: string;
  /** As the model gives it, the event was over before its text appeared. */
  wasOver: boolean;
}

export interface Resolved {
  day: string;
  flag?: Flag;
}

/** A date with no year that fell this shortly before its text appeared is a past one, not next year's. */
const RECENT_DAYS = 60;
/** How far ahead a weekday alone may place a date. */
const FARTHEST_DAYS = 550;
/** In December, a January with no year is the coming one. */
const NEW_YEAR_DAYS = 120;

export const inYear = (day: string, year: number) => `${year}${day.slice(4)}`;
export const yearOf = (day: string) => Number(day.slice(0, 4));

/** The latest year that a date with none can mean, given the day its text appeared. */
export function latestYear(day: string, firstSeenDay: string): number {
  const earliest = addDays(firstSeenDay, -RECENT_DAYS);
  return yearOf(earliest) + (day.slice(4) < earliest.slice(4) ? 1 : 0);
}

const agrees = (day: string, { weekdays }: Mention) => exists(day) && weekdays.includes(weekdayOf(day));

function weekdayChecked(day: string, mention: Mention): Resolved {
  const [stated] = mention.weekdays;
  if (stated === undefined || !exists(day) || agrees(day, mention)) return { day };
  const message = `The page says ${ENGLISH_WEEKDAYS[stated]}, but ${day} is a ${ENGLISH_WEEKDAYS[weekdayOf(day)]}`;
  return { day, flag: { code: "weekday_mismatch", message } };
}

/** A year that the model takes too late is brought back. One that it takes too early needs a sign from the page. */
function likeliestDay(given: string, mention: Mention, { firstSeen, wasOver }: DateContext): string {
  const latest = inYear(given, latestYear(given, firstSeen.day));
  if (latest <= given) return latest;
  if (!wasOver || agrees(given, mention)) return given;
  if (mention.weekdays.length > 0) return agrees(latest, mention) ? latest : given;
  return yearOf(given) === yearOf(firstSeen.day) && daysBetween(firstSeen.day, latest) <= NEW_YEAR_DAYS
    ? latest
    : given;
}

function resolveYear(given: string, mention: Mention, context: DateContext): Resolved {
  const { firstSeen } = context;
  if (mention.year) return weekdayChecked(inYear(given, mention.year), mention);
  if (dateTokens(`${context.evidence}\n${context.ownText}`).includes(given.slice(0, 4)))
    return weekdayChecked(given, mention);

  const day = likeliestDay(given, mention, context);
  const label = context.yearLabel(yearOf(given));
  const labelled = label && inYear(given, labelledYear(given, label));
  if (labelled === given) return weekdayChecked(given, mention);
  const labelsMonth = label?.months.includes(Number(given.slice(5, 7)));
  const contradicts = labelled && (label.isHeading || labelsMonth) && Math.abs(yearOf(labelled) - yearOf(day)) <= 3;
  if (contradicts && (labelsMonth || labelled === day || agrees(labelled, mention)))
    return weekdayChecked(labelled, mention);

  if (agrees(given, mention) && daysBetween(firstSeen.day, given) <= FARTHEST_DAYS) return { day: given };
  if (mention.weekdays.length > 0) return weekdayChecked(day, mention);
  if (!contradicts && !firstSeen.atFirstReading) return { day };
  const reason = contradicts
    ? `the heading above says ${label.years.join("-")}`
    : "the page gives neither year nor weekday";
  return { day, flag: { code: "year_guessed", message: `The year ${yearOf(day)} is guessed: ${reason}` } };
}

/** "Samedi 13" on a page that never names the month: the first 13th since the text appeared. */
function resolveMonth(given: string, mention: Mention, { firstSeen }: DateContext): Resolved {
  const coming = Array.from({ length: 62 }, (_, days) => addDays(firstSeen.day, days));
  const day = coming.find((candidate) => candidate.slice(8) === given.slice(8)) ?? given;
  if (agrees(day, mention)) return { day };
  return { day: given, flag: { code: "date_unsupported", message: "The month is guessed: the page does not name it" } };
}

/** "Ce samedi" or "demain", counted from the day that the text appeared. */
function resolveRelative(given: string, folded: string, from: string): string | undefined {
  const weekdays = weekdaysIn(folded);
  const [, days] = DAYS_FROM_TODAY.find(([words]) => words.test(folded)) ?? [];
  if (days !== undefined && weekdays.length === 0) return addDays(from, days);
  if (weekdays.length === 0 && SAYS_WEEKEND.test(folded)) weekdays.push(6, 5, 0);
  const weekday = weekdays.includes(weekdayOf(given)) ? weekdayOf(given) : weekdays[0];
  if (weekday === undefined) return undefined;
  if (SAYS_NEXT_WEEK.test(folded)) return addDays(from, 7 - (weekdayOf(from) || 7) + (weekday || 7));
  return addDays(from, (weekday - weekdayOf(from) + 7) % 7 || (SAYS_NEXT.test(folded) ? 7 : 0));
}

/** How the quote, or failing that the rest of its lines, gives this day. */
export function statedMention(day: string, { evidence, ownText }: DateContext): Mention | undefined {
  const quoted = mentionOf(dateTokens(evidence), day);
  if (quoted?.year && quoted.weekdays.length > 0) return quoted;
  // The model may have left the weekday or the year out of its quote, above all when they contradict it.
  const around = mentionOf(dateTokens(ownText), day);
  if (!quoted || !around?.withMonth) return quoted ?? (around?.withMonth ? around : undefined);
  if (quoted.year && around.year !== quoted.year) return quoted;
  return { ...around, weekdays: quoted.weekdays.length > 0 ? quoted.weekdays : around.weekdays };
}

/**
 * The day that a page means, given the model's answer. The model counts from the day it is asked; this counts from the
 * day the text appeared, so that one text gives one day however often it is read.
 */
export function resolveDate(given: string, context: DateContext): Resolved {
  const mention = statedMention(given, context);
  if (mention?.withMonth) return resolveYear(given, mention, context);
  const folded = foldText(context.evidence);
  const isRelative = [SAYS_THIS, SAYS_NEXT, ...DAYS_FROM_TODAY.map(([words]) => words)].some((words) =>
    words.test(folded),
  );
  if (mention && (mention.weekdays.length > 0 || !isRelative)) {
    const month = Number(given.slice(5, 7));
    const named = context.ownText === "" || context.page.namesMonth(month);
    return (named ? resolveYear : resolveMonth)(given, mention, context);
  }
  const tokens = dateTokens(context.evidence);
  const weekdays = weekdaysIn(folded);
  // "Tous les jeudis" gives any Thursday, even when the model gave one date and no rule.
  if (!isRelative && weekdays.length > 0 && SAYS_REPEATS.test(folded) && !numbersAWeekday(tokens))
    return weekdayChecked(given, { withMonth: false, weekdays });
  if (!showsADate(tokens) && exists(given)) {
    // A model that puts "lundi de Pentecôte" weeks ahead was not counting from today.
    const isCounted = isRelative || (!numbersAWeekday(tokens) && daysBetween(context.today, given) <= 7);
    const relative = isCounted ? resolveRelative(given, folded, context.firstSeen.day) : undefined;
    const elsewhere = relative && isRelative ? undefined : context.page.mentionOf(given);
    if (elsewhere?.withMonth) return resolveYear(given, { ...elsewhere, weekdays }, context);
    if (relative) return { day: relative };
  }
  return { day: given, flag: { code: "date_unsupported", message: `The quoted text does not show the date ${given}` } };
}
