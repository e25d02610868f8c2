import type { Recurrence } from "@vigie/contracts";
import { DAY_MS } from "@vigie/runtime";
import type { Flag } from "../record.ts";
import type { RawEvent } from "../tasks/events-task.ts";
import { foldText } from "../text/fold.ts";
import { dayPart, exists, localAt, wallMs, weekdayOf } from "./local-time.ts";
import { dateTokens, mentionOf } from "./mentions.ts";
import { type DateContext, inYear, latestYear, resolveDate, statedMention, yearOf } from "./resolve-date.ts";
import { expandRule, ruleParts, writeRule } from "./rule.ts";
import { ENGLISH_WEEKDAYS, SAYS_REPEATS, SAYS_UNDATED_EXCEPTION, weekdaysIn, weekdaysNamed } from "./vocabulary.ts";

export type Series =
  | { kind: "series"; day: string; recurrence?: Recurrence; flags: Flag[]; startStated: boolean }
  /** The page only lists dates, which the model made into a rule. */
  | { kind: "list"; days: string[] };

const YEAR_MS = 366 * DAY_MS;
const MAX_LISTED = 60;

/** Prose gives a last day, never a time, whatever the model wrote. */
function untilDay(until: string): string | undefined {
  const day = until.replace(/^(\d{4})-?(\d\d)-?(\d\d).*/, "$1-$2-$3");
  return exists(day) ? day : undefined;
}

/** "Jusqu'au 30 juin" does not become next year's June when the page is read again in autumn. */
function resolveUntil(until: string | undefined, context: DateContext): string | undefined {
  const day = until && untilDay(until);
  if (!day) return until;
  const mention = statedMention(day, context);
  const supported = !mention?.withMonth || context.yearLabel(yearOf(day))?.years.includes(yearOf(day));
  const year =
    mention?.year ?? (supported ? yearOf(day) : Math.min(yearOf(day), latestYear(day, context.firstSeen.day)));
  return inYear(day, year);
}

/** Checks a rule that a model gave against the words of the page. */
export function resolveSeries(raw: RawEvent & { rule: string }, context: DateContext, zone: string): Series {
  const flags: Flag[] = [];
  const doubt = (message: string) => flags.push({ code: "rule_doubtful", message });
  const mention = statedMention(dayPart(raw.start), context);
  const startStated = mention?.withMonth === true;
  const stated = startStated ? resolveDate(dayPart(raw.start), context) : { day: dayPart(raw.start) };
  if (!exists(stated.day)) return { kind: "series", day: stated.day, flags, startStated };
  const parts = ruleParts(raw.rule);
  const until = resolveUntil(parts.UNTIL, context);
  const rule = writeRule({ ...parts, UNTIL: until });

  // Expanded from the day before, since a rule's start always counts and the model's may be on the wrong weekday.
  const from = wallMs(stated.day);
  const start =
    (parts.BYDAY || parts.BYMONTHDAY) && !(Number(parts.INTERVAL) > 1) ? localAt(from - DAY_MS, false) : stated.day;
  const endless = writeRule({ ...parts, UNTIL: undefined, COUNT: undefined });
  const expanded = expandRule({ rule: endless, start, zone }, from, from + YEAR_MS);
  const problem = "problem" in expanded ? expanded.problem : undefined;
  const days = "starts" in expanded ? [...new Set(expanded.starts)] : [];
  const [day] = days;
  if (!day || (parts.UNTIL && !untilDay(parts.UNTIL))) {
    doubt(`The rule ${raw.rule} is left out: ${problem ?? "it gives no date"}`);
    return { kind: "series", day: stated.day, flags, startStated };
  }

  if (until && until < day && exists(until)) return { kind: "series", day: until, flags, startStated };

  const folded = foldText(`${context.evidence}\n${context.ownText}`);
  const weekdays = weekdaysIn(foldText(context.evidence));
  if (!SAYS_REPEATS.test(folded) && startStated) {
    const mentionAt = (day: string) =>
      context.ownText === "" ? mentionOf(dateTokens(context.evidence), day) : context.page.mentionOf(day);
    const listed = days.slice(0, MAX_LISTED).filter((listed) => mentionAt(listed)?.withMonth);
    const following = days.slice(1, 3).some((next) => listed.includes(next));
    if (following) return { kind: "list", days: listed.filter((listed) => !raw.except?.includes(listed)) };
    if (weekdays.length <= mention.weekdays.length) doubt("The page does not say in words that this event repeats");
  } else if (
    !SAYS_REPEATS.test(folded) &&
    weekdays.length === 0 &&
    !folded.split(" ").some((word) => weekdaysNamed(word).length > 0)
  ) {
    doubt("The page does not say in words that this event repeats");
  }
  if (stated.flag) flags.push(stated.flag);
  else if (weekdays[0] !== undefined && !days.some((given) => weekdays.includes(weekdayOf(given)))) {
    const message = `The page says ${ENGLISH_WEEKDAYS[weekdays[0]]}, but the rule gives ${ENGLISH_WEEKDAYS[weekdayOf(day)]}s`;
    flags.push({ code: "weekday_mismatch", message });
  }
  if (!startStated && (Number(parts.INTERVAL) > 1 || parts.COUNT))
    doubt("The first date is guessed, and the others depend on it");
  const undated = raw.exceptNote ?? SAYS_UNDATED_EXCEPTION.exec(folded)?.[0];
  if (undated) flags.push({ code: "undated_exception", message: `An exception has no dates: "${undated}"` });
  const exceptions = [...new Set(raw.except?.map(dayPart))].filter(exists).sort();
  return {
    kind: "series",
    day,
    recurrence: { rule, ...(exceptions.length > 0 && { exceptions }) },
    flags,
    startStated,
  };
}
