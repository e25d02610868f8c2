import { isTimeZone, type ParsedEvent } from "@vigie/contracts";
import { writeRule } from "@vigie/records";
import { addDays } from "@vigie/runtime";
import { filled } from "../calendar/event-values.ts";
import { addMinutes, dateOf } from "../calendar/moment.ts";
import { untilValue, weekdayCode } from "../calendar/rule.ts";
import { type EventTimes, eventTimes } from "./event-times.ts";
import { at, listOf, stringOf } from "./json-values.ts";
import { readCertainDate, readTime } from "./read-date.ts";

/** A daily or weekly schema.org Schedule as a rule. Undefined for any other, so that the event's own dates apply. */
export function readSchedule(
  schedule: unknown,
  eventStart: string | undefined,
  home: string,
): (EventTimes & Pick<ParsedEvent, "recurrence">) | undefined {
  const text = (key: string) => stringOf(at(schedule, key));
  const dayIn = (value: unknown) => readCertainDate(stringOf(value) ?? "")?.local.slice(0, 10);
  const [, interval, unit] = /^P([1-9]\d?)([DW])$/i.exec(text("repeatFrequency") ?? "") ?? [];
  const from = dayIn(text("startDate") ?? eventStart);
  const weekdays = listOf(at(schedule, "byDay")).map((day) =>
    stringOf(day)?.split("/").at(-1)?.slice(0, 2).toUpperCase(),
  );
  if (!from || !unit || weekdays.some((day) => !/^(MO|TU|WE|TH|FR|SA|SU)$/.test(day ?? ""))) return undefined;

  const week = Array.from({ length: 7 }, (_, days) => addDays(from, days));
  const day = week.find((one) => weekdays.includes(weekdayCode(one))) ?? from;
  const named = text("scheduleTimezone");
  const zone = named?.includes("/") && isTimeZone(named) ? named : home;
  // A series keeps its wall-clock time all year, whatever offset its first day has.
  const timeOf = (key: string) => readTime(day, (text(key) ?? "").replace(/^[\d-]{10}T/, ""))?.local;
  const [start = day, end] = [timeOf("startTime"), timeOf("endTime")];
  const times = eventTimes(
    { local: start },
    end ? { local: end < start ? addMinutes(end, 1440) : end } : undefined,
    zone,
  );
  const last = dayIn(text("endDate"));
  const rule = writeRule({
    FREQ: unit.toUpperCase() === "D" ? "DAILY" : "WEEKLY",
    INTERVAL: interval === "1" ? undefined : interval,
    COUNT: last ? undefined : /^[1-9]\d{0,3}$/.exec(text("repeatCount") ?? "")?.[0],
    UNTIL: last && last < "9999" ? untilValue({ start: times.start, zone }, { local: dateOf(last) }) : undefined,
    BYDAY: [...new Set(weekdays)].join(",") || undefined,
  });
  const exceptions = listOf(at(schedule, "exceptDate")).flatMap((date) => dayIn(date) ?? []);
  return { ...times, recurrence: filled({ rule, exceptions: exceptions.sort() }) };
}
