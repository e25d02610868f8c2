import { RRuleTemporal } from "rrule-temporal";
import { filled } from "./event-values.ts";
import { addMinutes, dateOf, isDate, minutesBetween, wallTime } from "./moment.ts";
import type { Entry } from "./read-event.ts";
import { picksDays, type Rule, ruleText, untilValue, weekdayOf } from "./rule.ts";

export interface SeriesPart {
  /** The original start at which this part takes over; absent for the first. */
  from?: string;
  master: Entry;
  changes: Map<string, Entry>;
}

/** How many starts are listed for a part that no rule describes: ten years of a weekly class. */
const MAX_LISTED = 520;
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
    const start = isDate(head.anchor.start) ? head.anchor.start : inZoneOf(master, head, head.anchor.start);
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

function inZoneOf(master: Entry, entry: Entry, local: string): string {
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
  const movable = dateOf(start) === dateOf(origin) || !picksDays(rule) || oneWeekday;
  const ends = to !== undefined || rule.COUNT !== undefined || rule.UNTIL !== undefined;
  const starts = ends || !movable ? startsOf(master, rule, origin, to) : [];
  if (!movable || rule.BYHOUR || rule.BYMINUTE)
    return { listed: starts.length > 0 ? starts : startsOf(master, rule, origin, to) };
  if (oneWeekday && dateOf(start) !== dateOf(origin)) rule.BYDAY = weekdayOf(start);
  if (ends) {
    delete rule.COUNT;
    const last = starts.length < MAX_LISTED ? moved(starts.at(-1) ?? origin) : to && moved(addMinutes(to, -1));
    if (last) rule.UNTIL = untilValue({ start, zone: master.anchor.zone }, { local: last });
  }
  return { rule, listed: [] };
}

function startsOf({ anchor }: Entry, rule: Rule, from: string, to: string | undefined): string[] {
  const compact = anchor.start.replace(/[-:]/g, "");
  const dtstart = isDate(anchor.start) ? `DTSTART;VALUE=DATE:${compact}` : `DTSTART;TZID=${anchor.zone}:${compact}00`;
  const starts: string[] = [];
  new RRuleTemporal({ rruleString: `${dtstart}\nRRULE:${ruleText(rule)}` }).all((time) => {
    const start = time.toPlainDateTime().toString().slice(0, anchor.start.length);
    if (to !== undefined && start >= to) return false;
    if (start >= from) starts.push(start);
    return starts.length < MAX_LISTED;
  });
  return starts;
}
