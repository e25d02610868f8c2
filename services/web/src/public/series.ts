import {
  eventOf,
  instantOf,
  localAt,
  type Occurrence,
  occurrences,
  type RecordView,
  ruleParts,
  ruleProblem,
  seriesStarts,
  untilWall,
  wallMs,
  writeRule,
} from "@vigie/records";
import { DAY_MS } from "@vigie/runtime";
import ICAL from "ical.js";
import { RRuleTemporal } from "rrule-temporal";
import { ALL_TIME } from "./item.ts";

/** A record with a rule, in the terms of RFC 5545, which are stricter than those of its data. */
interface Series {
  first: Occurrence;
  rule: string;
  /** The exact local starts that do not take place. */
  exceptions: string[];
  /** Moved, changed or cancelled occurrences, each with the exact start that it replaces. */
  overrides: Occurrence[];
  /** Dates outside the rule. Several calendar programs ignore RDATE, so these become events of their own. */
  extras: Occurrence[];
}

/** UNTIL must be a date for an all-day series and in UTC for any other. A series with no stated end gets its horizon. */
function boundedRule(rule: string, first: Occurrence, zone: string, horizon?: string): string {
  const parts = ruleParts(rule);
  const until = horizon ?? parts.UNTIL;
  if (!until) return writeRule(parts);
  const last = localAt(untilWall(until, zone), !first.allDay);
  const UNTIL = first.allDay ? last : instantOf(last, zone).toISOString().replace(".000", "");
  return writeRule({ ...parts, COUNT: undefined, UNTIL });
}

/** Whether calendar programs agree on a rule: it is valid under RFC 5545, and the series starts on one of its dates. */
function isPortable(rule: string, start: string): boolean {
  const { UNTIL, COUNT, ...parts } = ruleParts(rule);
  if (parts.RSCALE || parts.SKIP || (COUNT && (UNTIL || !/^[1-9]\d*$/.test(COUNT)))) return false;
  const first = new Date(wallMs(start));
  try {
    ICAL.Recur.fromString(writeRule(parts));
    const rruleString = `DTSTART:${first.toISOString().replace(/[-:]|\.000/g, "")}\nRRULE:${writeRule(parts)}`;
    return new RRuleTemporal({ rruleString, includeDtstart: false }).between(first, first, true).length > 0;
  } catch {
    return false;
  }
}

/** Undefined when the record has no rule, or one whose dates are better written out. */
export function seriesOf(record: RecordView, zone: string): Series | undefined {
  const { recurrence, ...single } = eventOf(record);
  const [first] = recurrence?.rule ? occurrences(single, ALL_TIME) : [];
  if (!first || !recurrence?.rule || ruleProblem(recurrence.rule, single.start, zone)) return undefined;
  const { rule, exceptions = [], overrides = [] } = recurrence;
  if (!isPortable(rule, single.start)) return undefined;
  /** A date alone stands for every start of that day. */
  const ruledStarts = (local: string) => {
    const day = local.slice(0, 10);
    if (record.horizon && day > record.horizon) return [];
    const starts = seriesStarts({ ...single, recurrence: { rule } }, wallMs(day), wallMs(day) + DAY_MS - 1, zone);
    return starts.filter((start) => start.startsWith(local));
  };
  const series: Series = {
    first,
    rule: boundedRule(rule, first, zone, record.horizon),
    exceptions: exceptions.flatMap(ruledStarts),
    overrides: [],
    extras: [],
  };
  const replaced = new Set(overrides.map((override) => override.replaces));
  const listed = { ...single, recurrence: { ...recurrence, rule: undefined } };
  for (const occurrence of occurrences(listed, ALL_TIME, { horizon: record.horizon })) {
    const [recurrenceId, ...others] = ruledStarts(occurrence.recurrenceId);
    if (!recurrenceId) series.extras.push(occurrence);
    else if (replaced.has(occurrence.recurrenceId) && !series.exceptions.includes(recurrenceId)) {
      series.overrides.push({ ...occurrence, recurrenceId });
      series.exceptions.push(...others);
    }
  }
  return series;
}
