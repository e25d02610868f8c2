import { seriesStarts, wallMs, writeRule } from "@vigie/records";
import { filled } from "./event-values.ts";
import { addMinutes, dateOf, isDate, minutesBetween, wallTime } from "./moment.ts";
import type { Entry } from "./read-event.ts";
import { picksDays, untilValue, weekdayCode } from "./rule.ts";

export interface SeriesPart {
  /** The original start at which this part takes over; absent for the first. */
  from?: string;
  master: Entry;
  changes: Map<string, Entry>;
}

/** How far a series is followed to find its end, or to list a part that no rule describes. */
const YEAR_MINUTES = 366 * 24 * 60;
const HORIZON_MINUTES = 10 * YEAR_MINUTES;
const MAX_SPLITS = 50;

/** A series cut at each THISANDFUTURE change, since a record has one title and one time for all its occurrences. */
export function splitSeries(master: Entry, changes: Map<string, Entry>): SeriesPart[] {
  const cuts = [...changes].filter(([, change]) => change.andLater);
  if (cuts.length === 0) return [{ master, changes }];
  if (cuts.length > MAX_SPLITS) throw new Error(`it has more than ${MAX_SPLITS} THISANDFUTURE changes`);
  const heads: [string | undefined, Entry][] = [[undefined, master], ...cuts];
  return heads.flatMap(([from, head], index) => {
    const to = heads[index + 1]?.[0];
    const origin = from ?? master.anchor.start;
    if (head.isPrivate || (to !== undefined && to <= origin)) return [];
    const inPart = (start: string) => (from === undefined || start >= from) && (to === undefined || start < to);
    const start = inZoneOf(master, head, head.anchor.start);
    const moved = (local: string) => addMinutes(local, minutesBetween(origin, start)).slice(0, start.length);
    const timed = (local: string) => (isDate(local) ? local + origin.slice(10) : local);
    const { rule, listed } = ruleOfPart(master, origin, to, start, moved);
    const ownEnd = head.event.end && inZoneOf(master, head, head.event.end);
    const lasts = master.event.end ? minutesBetween(master.anchor.start, master.event.end) : 0;
    const end = ownEnd ?? (lasts > 0 && !isDate(start) ? addMinutes(start, lasts) : undefined);
    const timezone = isDate(start) ? undefined : master.anchor.zone;
    const part: Entry = {
      ...master,
      event: filled({
        ...master.event,
        ...head.event,
        title: head.event.title || master.event.title,
        start,
        end,
        timezone,
        allDay: head.event.allDay,
      }),
      anchor: { start, zone: master.anchor.zone },
      rule,
      dates: [...master.dates.map((date) => date.start).filter(inPart), ...listed].map((date) => ({
        start: moved(date),
      })),
      exceptions: master.exceptions.map(timed).filter(inPart).map(moved),
    };
    const own = [...changes].filter(([at, change]) => inPart(at) && !change.andLater);
    return { from, master: part, changes: new Map(own.map(([at, change]) => [moved(at), change])) };
  });
}

export function inZoneOf(master: Entry, entry: Entry, local: string): string {
  return isDate(local) ? local : wallTime({ local, zone: entry.anchor.zone }, master.anchor.zone);
}

/** The occurrences from `origin` up to `to`, moved to begin at `start`: as a rule where one exists, else listed. */
function ruleOfPart(
  master: Entry,
  origin: string,
  to: string | undefined,
  start: string,
  moved: (local: string) => string,
) {
  if (!master.rule) return { listed: [] };
  const rule = { ...master.rule };
  const oneWeekday = rule.FREQ === "WEEKLY" && rule.BYDAY?.length === 2;
  const sameDay = dateOf(start) === dateOf(origin);
  const { start: first, zone } = master.anchor;
  const horizon = to ? addMinutes(to, -1) : addMinutes(origin, HORIZON_MINUTES);
  const series = { title: "", start: first, recurrence: { rule: writeRule(rule) } };
  const starts = seriesStarts(series, wallMs(origin), wallMs(horizon), zone).sort();
  if (rule.BYHOUR || rule.BYMINUTE || !(sameDay || oneWeekday || !picksDays(rule))) return { listed: starts };
  if (oneWeekday && !sameDay) rule.BYDAY = weekdayCode(start);
  const last = starts.at(-1) ?? origin;
  const seenToEnd = (rule.COUNT ?? rule.UNTIL) !== undefined && minutesBetween(last, horizon) > YEAR_MINUTES;
  if (to !== undefined || seenToEnd) rule.UNTIL = untilValue({ start, zone }, { local: moved(last) });
  delete rule.COUNT;
  return { rule, listed: [] };
}
