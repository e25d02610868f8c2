import type { Occurrence } from "@vigie/records";
import { dateFormat } from "../ui/format.ts";

export type Locale = "en" | "fr";

export const WORDS = {
  en: {
    cancelled: "Cancelled",
    postponed: "Postponed",
    allDay: "All day",
    until: "until",
    nothing: "No event is announced for now.",
    subscribe: "Subscribe",
    earlier: "Earlier",
    later: "Later",
    pages: "Pages",
    posterOf: "Poster:",
    description: "Upcoming events",
    otherLanguage: "Français",
  },
  fr: {
    cancelled: "Annulé",
    postponed: "Reporté",
    allDay: "Journée",
    until: "jusqu’au",
    nothing: "Aucun événement n’est annoncé pour le moment.",
    subscribe: "S’abonner",
    earlier: "Plus tôt",
    later: "Plus tard",
    pages: "Pages",
    posterOf: "Affiche :",
    description: "Événements à venir",
    otherLanguage: "English",
  },
} satisfies Record<Locale, Record<string, string>>;

/** "Saturday 13 March 2027", of the day that a local time starts with. */
export function longDay(local: string, locale: Locale): string {
  const text = dateFormat(locale, { dateStyle: "full", timeZone: "UTC" }).format(new Date(local.slice(0, 10)));
  return locale === "fr" ? text.replace(/ 1 /, " 1er ") : text.replace(",", "");
}

function clockTime(local: string, locale: Locale): string {
  return local.slice(11, 16).replace(":", locale === "fr" ? "h" : ":");
}

/** A party that ends at two in the morning is one evening, not two days. */
export function lastsDays({ start, end, allDay, startsAt, endsAt }: Occurrence): boolean {
  if (!end || end.slice(0, 10) === start.slice(0, 10)) return false;
  return allDay || end.length === 10 || endsAt.getTime() - startsAt.getTime() > 18 * 3_600_000;
}

/** "20:30–02:00", on the clock of the place where it happens. */
export function hoursText(occurrence: Occurrence, locale: Locale): string {
  const { start, end = "", allDay } = occurrence;
  if (allDay) return WORDS[locale].allDay;
  return [start, lastsDays(occurrence) ? "" : end]
    .map((time) => clockTime(time, locale))
    .filter(Boolean)
    .join("–");
}

export function whenText(occurrence: Occurrence, locale: Locale): string {
  const { start, end = "", allDay } = occurrence;
  const until = lastsDays(occurrence) && `${WORDS[locale].until} ${longDay(end, locale)}`;
  return [longDay(start, locale), !allDay && hoursText(occurrence, locale), until].filter(Boolean).join(", ");
}

/** Without the control characters that iCalendar and XML forbid. Lines end in a bare line feed. */
export function feedText(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "");
}
